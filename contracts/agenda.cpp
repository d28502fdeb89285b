#include "contracts/agenda.h"

namespace crosscheck::contracts {
namespace {

void take_from_queue(Context& context, uint8_t kind, v1::AgendaPlace& next, std::vector<v1::Task>& tasks) {
  constexpr int steps_per_block = 256;
  for (int step = 0; step < steps_per_block && next.height() <= context.height.value; ++step) {
    if (auto task = tables::tasks.find(context.state, kind, next.height(), next.index())) {
      tasks.push_back(std::move(*task));
      tables::tasks.erase(context.state, kind, next.height(), next.index());
      next.set_index(next.index() + 1);
    } else {
      if (next.index() > 0) tables::task_counts.erase(context.state, kind, next.height());
      next.set_height(next.height() + 1);
      next.set_index(0);
    }
  }
}

}  // namespace

void schedule(StateDraft& state, Height due, const v1::Task& task) {
  const auto kind = static_cast<uint8_t>(task.kind_case());
  v1::Counter count = tables::task_counts.get(state, kind, due.value);
  tables::tasks.put(state, kind, due.value, static_cast<uint32_t>(count.value()), task);
  count.set_value(count.value() + 1);
  tables::task_counts.put(state, kind, due.value, count);
}

std::vector<v1::Task> take_due_tasks(Context& context, v1::Progress& progress) {
  while (progress.agenda_size() < v1::Task::descriptor()->field_count()) progress.add_agenda();
  std::vector<v1::Task> tasks;
  for (uint8_t kind = 0; v1::AgendaPlace & next : *progress.mutable_agenda())
    take_from_queue(context, ++kind, next, tasks);
  return tasks;
}

}  // namespace crosscheck::contracts
