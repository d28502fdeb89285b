const strokes = {
  supports: "M3 8.5l3.2 3.2L13 4.5",
  opposes: "M4 4l8 8M12 4l-8 8",
  neutral: "M3.5 8h9",
  contested: "M2.5 5.5h10M10 3l2.5 2.5L10 8M13.5 10.5h-10M6 8l-2.5 2.5L6 13",
  undecided: "M3.5 8h.1M8 8h.1M12.5 8h.1",
  search: "M11 11l3 3M12 7A5 5 0 1 1 2 7a5 5 0 0 1 10 0",
  outside: "M5 11l6-6M6 4.5h5.5V10",
};

export function Icon({ name }: { name: keyof typeof strokes }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={strokes[name]} />
    </svg>
  );
}
