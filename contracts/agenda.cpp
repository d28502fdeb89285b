#include "contracts/agenda.h"

namespace crosscheck::contracts {

void schedule(StateDraft& state, Height due, const v1::Task& task) {
  v1::Counter count = tables::task_counts.get(state, due.value);
  tables::tasks.put(state, due.value, static_cast<uint32_t>(count.value()), task);
  count.set_value(count.value() + 1);
  tables::task_counts.put(state, due.value, count);
}

std::vector<v1::Task> take_due_tasks(Context& context, v1::Progress& progress) {
  constexpr int steps_per_block = 256;
  std::vector<v1::Task> tasks;
  for (int step = 0; step < steps_per_block && progress.agenda_height() <= context.height.value; ++step) {
    const uint64_t height = progress.agenda_height();
    const uint32_t index = progress.agenda_index();
    if (auto task = tables::tasks.find(context.state, height, index)) {
      tasks.push_back(std::move(*task));
      tables::tasks.erase(context.state, height, index);
      progress.set_agenda_index(index + 1);
    } else {
      if (index > 0) tables::task_counts.erase(context.state, height);
      progress.set_agenda_height(height + 1);
      progress.set_agenda_index(0);
    }
  }
  return tasks;
}

}  // namespace crosscheck::contracts
