import { select } from "d3-selection";
import { zoom, zoomIdentity } from "d3-zoom";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { GraphEdge } from "@proto/reader";
import { verdicts } from "../parts/assessment";
import { shortened } from "../words";
import { fitted, layOut, legible, type Point } from "./layout";

const labelLetters = 34;
/** A generous average for the labels' font. */
const letterWidth = 6.5;
const margin = 36;
/** A story with this many links is named even where its label covers other dots. */
const hubLinks = 6;

export interface Vertex {
  key: string;
  title: string;
}

interface PictureProps {
  vertices: Vertex[];
  edges: GraphEdge[];
  chosen: number;
  choose: (key: string) => void;
}

/** The picture's size, and how the reader has moved it. A wheel zooms only with Ctrl held, so the page still scrolls. */
function useViewport() {
  const svg = useRef<SVGSVGElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  const [transform, setTransform] = useState(zoomIdentity);
  const [zooming] = useState(() =>
    zoom<SVGSVGElement, unknown>()
      .scaleExtent([1, 8])
      .filter((event: MouseEvent) => (event.type === "wheel" ? event.ctrlKey : !event.button))
      .on("zoom", (event: { transform: typeof zoomIdentity }) => setTransform(event.transform)),
  );
  useLayoutEffect(() => {
    const element = svg.current;
    if (!element) return undefined;
    const observer = new ResizeObserver(() => {
      const { clientWidth: width, clientHeight: height } = element;
      zooming.translateExtent([
        [0, 0],
        [width, height],
      ]);
      setSize({ width, height });
    });
    observer.observe(element);
    select(element).call(zooming);
    return () => observer.disconnect();
  }, []);
  const scaleBy = (factor: number) => {
    if (svg.current) zooming.scaleBy(select(svg.current), factor);
  };
  const centreOn = ({ x, y }: Point) => {
    if (svg.current) zooming.translateTo(select(svg.current), x, y);
  };
  return { svg, size, transform, scaleBy, centreOn };
}

export function Picture({ vertices, edges, chosen, choose }: PictureProps) {
  const { svg, size, transform, scaleBy, centreOn } = useViewport();
  const keys = vertices.map(({ key }) => key);
  const places = useRef(new Map<string, Point>());
  const shape = [...keys].sort().join() + String(edges.length);
  places.current = useMemo(() => layOut(keys, edges, places.current), [shape]);

  const room = { x: margin, y: margin, width: size.width - 2 * margin, height: size.height - 2 * margin };
  const homes = fitted(
    keys.map((key) => places.current.get(key) ?? { x: 0, y: 0 }),
    room,
  );
  const nodes = vertices.map((vertex, index) => {
    const home = homes[index] ?? { x: 0, y: 0 };
    const own = edges.filter(({ source, target }) => source === index || target === index);
    const near = index === chosen || own.some(({ source, target }) => source === chosen || target === chosen);
    const radius = Math.min(14, 4 + 1.6 * Math.sqrt(own.length));
    const rank = index === chosen ? Infinity : own.length + (near ? hubLinks / 2 : 0);
    return {
      ...vertex,
      home,
      near,
      radius,
      rank,
      prominent: index === chosen || own.length >= hubLinks,
      x: transform.applyX(home.x),
      y: transform.applyY(home.y),
    };
  });
  const labels = nodes
    .filter(({ x }) => x > 0 && x < size.width)
    .sort((a, b) => b.rank - a.rank)
    .map(({ key, title, x, y, radius, prominent }) => {
      const text = shortened(title, labelLetters);
      const width = text.length * letterWidth;
      const left = Math.max(4, Math.min(x - width / 2, size.width - width - 4));
      return { key, text, prominent, width, height: 17, x: left, y: y + radius + 1 };
    });
  const discs = nodes.map(({ x, y, radius }) => ({
    x: x - radius,
    y: y - radius,
    width: 2 * radius,
    height: 2 * radius,
  }));

  return (
    <div class="card picture">
      <svg ref={svg} role="group" aria-label="Stories and the links between them">
        {edges.map(({ source, target, verdict }, index) => (
          <line
            key={index}
            class={`edge ${verdicts[verdict].kind} ${source === chosen || target === chosen ? "near" : ""}`}
            x1={nodes[source]?.x}
            y1={nodes[source]?.y}
            x2={nodes[target]?.x}
            y2={nodes[target]?.y}
          />
        ))}
        {nodes.map(({ key, title, home, x, y, radius, near }, index) => (
          <circle
            key={key}
            class={near ? "node near" : "node"}
            cx={x}
            cy={y}
            r={radius}
            role="button"
            tabindex={0}
            aria-pressed={index === chosen}
            aria-label={title}
            onClick={() => choose(key)}
            onKeyUp={() => centreOn(home)}
            onKeyDown={(event) => {
              if (event.key !== "Enter" && event.key !== " ") return;
              event.preventDefault();
              choose(key);
            }}
          >
            <title>{title}</title>
          </circle>
        ))}
        {legible(labels, discs).map(({ key, text, prominent, x, y, width }) => (
          <text key={key} class={prominent ? "prominent" : ""} x={x + width / 2} y={y + 13} aria-hidden="true">
            {text}
          </text>
        ))}
      </svg>
      <div class="zoom">
        <button aria-label="Zoom in" onClick={() => scaleBy(1.5)}>
          +
        </button>
        <button aria-label="Zoom out" onClick={() => scaleBy(1 / 1.5)}>
          −
        </button>
      </div>
    </div>
  );
}
