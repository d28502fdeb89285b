#pragma once

#include "core/hash.h"

namespace crosscheck {

inline constexpr size_t max_document_bytes = size_t{8} * 1024;

/// What an item says. Its text is a stranger's: pass it through printable() before a terminal sees it.
struct Document {
  std::string title;
  /// An http or https link, or empty.
  std::string url;
  /// May be empty.
  std::string summary;

  friend bool operator==(const Document&, const Document&) = default;
};

/// Compact JSON with the fields in the order above and empty ones left out, so equal documents are one item. A link
/// that begins with its host, such as "example.org/a", gains "https://".
Result<Bytes> encode_document(Document document);
/// Takes any JSON object whose fields encode_document would take. Other fields are passed over.
Result<Document> decode_document(ByteView bytes);

inline ItemId item_id(ByteView document) { return {sha256(document).bytes}; }

/// The IPFS CIDv1 (raw, sha2-256) in base32: "bafkrei...".
std::string to_text(const ItemId& item);
Result<ItemId> parse_item_id(std::string_view text);

}  // namespace crosscheck
