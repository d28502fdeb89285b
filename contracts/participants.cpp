#include "contracts/participants.h"

namespace crosscheck::contracts {

v1::Participant enlist(StateDraft& state, uint64_t cycle, const Address& account) {
  if (auto known = tables::participants.find(state, cycle, account)) return std::move(*known);
  v1::Cycle record = tables::cycles.get(state, cycle);
  v1::Participant participant;
  participant.set_index(record.participants());
  record.set_participants(record.participants() + 1);
  tables::cycles.put(state, cycle, record);
  tables::participants.put(state, cycle, account, participant);
  tables::participant_addresses.put(state, cycle, participant.index(), account.str());
  return participant;
}

}  // namespace crosscheck::contracts
