// Usage: fuzzer --TARGET CORPUS_FOLDER [libFuzzer's options], which adds the target's seeds to the folder first;
//        fuzzer --TARGET FILE, to run one input again.
#include "core/files.h"
#include "core/hash.h"
#include "tests/fuzz/target.h"

namespace crosscheck::fuzz {
namespace {

Target chosen_target;

void write_seeds(const std::filesystem::path& folder) {
  for (size_t index = 0; index < chosen_target.size(); ++index) {
    for (const Bytes& seed : chosen_target[index].seeds) {
      const Bytes input = static_cast<char>(index) + seed;
      replace_file(folder / sha256(input).hex(), input).value();
    }
  }
}

}  // namespace

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  invariant(*count >= 3 && std::string_view((*arguments)[1]).starts_with("--"), "it is given --TARGET and a path");
  chosen_target = make_target((*arguments)[1] + 2);
  // A target may hold a store, which must close before RocksDB's own statics go.
  std::ignore = std::atexit([] { chosen_target.clear(); });
  if (std::filesystem::is_directory((*arguments)[2])) write_seeds((*arguments)[2]);
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size, unsigned seed) {
  Random random(seed);
  if (size == 0 || random() % 2 == 0) return LLVMFuzzerMutate(data, size, max_size);
  return 1 + mutate(Bytes(data + 1, size - 1), random).copy(data + 1, max_size - 1);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size > 0) chosen_target[static_cast<uint8_t>(data[0]) % chosen_target.size()].check({data + 1, size - 1});
  return 0;
}

}  // namespace crosscheck::fuzz
