#include "lab/npy.h"

#include <algorithm>
#include <numeric>

#include "contracts/scoring/rules.h"
#include "core/bytes.h"
#include "lab/output_file.h"

namespace crosscheck::lab {

// Format 1.0: a signature, the length of a Python dictionary, that dictionary padded to align the data, the data.
Verdict write_npy(const std::filesystem::path& path, std::span<const float> values, const std::vector<size_t>& shape) {
  invariant(!shape.empty() && std::reduce(shape.begin(), shape.end(), size_t{1}, std::multiplies{}) == values.size(),
            "an array fills its shape");
  constexpr size_t alignment = 64;
  Bytes start("\x93NUMPY\x01\x00", 8);
  std::string dictionary =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({},)}}", fmt::join(shape, ", "));
  while ((start.size() + sizeof(uint16_t) + dictionary.size() + 1) % alignment != 0) dictionary += ' ';
  dictionary += '\n';
  append_little_endian(start, static_cast<uint16_t>(dictionary.size()));

  OutputFile file(path);
  file.write(start + dictionary);
  file.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  return file.finish();
}

Verdict write_npy(const std::filesystem::path& path, std::span<const int32_t> factors,
                  const std::vector<size_t>& shape) {
  std::vector<float> values(factors.size());
  std::ranges::transform(factors, values.begin(),
                         [](int32_t factor) { return static_cast<float>(factor) / (1 << scoring::factor_bits); });
  return write_npy(path, values, shape);
}

}  // namespace crosscheck::lab
