#include "model/card.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <climits>
#include <cstdio>
#include <string_view>

namespace tfmatrix::cuda {
namespace {

constexpr uint64_t kNvidiaVendor = 0x10DE;
constexpr uint64_t kMostMemory = uint64_t{1} << 40;
constexpr int kHexadecimal = 16;

// Takes a number and the character after it, which is '\0' for the end of the text.
bool TakeNumber(std::string_view& text, char follower, int* value, int base = 10) {
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, *value, base);
  if (error != std::errc() || (rest == end ? '\0' : *rest) != follower) {
    return false;
  }
  text.remove_prefix(rest - text.data() + (rest != end));
  return true;
}

struct BusAddress {
  int domain = 0;
  int bus = 0;
  int device = 0;
  int function = 0;
};

bool ParseBusId(std::string_view text, BusAddress* address) {
  return text.find('-') == text.npos && TakeNumber(text, ':', &address->domain, kHexadecimal) &&
         TakeNumber(text, ':', &address->bus, kHexadecimal) &&
         TakeNumber(text, '.', &address->device, kHexadecimal) &&
         TakeNumber(text, '\0', &address->function) && address->bus <= 0xFF &&
         address->device <= 0xFF && address->function <= 7;
}

CUuuid ParseUuid(const std::string& text) {
  constexpr std::string_view kShape = "GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  const auto fits = [](char shape, unsigned char given) {
    return shape == 'x' ? std::isxdigit(given) != 0 : shape == given;
  };
  if (!std::equal(kShape.begin(), kShape.end(), text.begin(), text.end(), fits)) {
    throw BadDescription("card uuid '" + text + "' is not like " + std::string(kShape));
  }
  CUuuid uuid = {};
  size_t at = 0;
  for (unsigned char& byte : uuid.bytes) {
    at = kShape.find('x', at);
    std::from_chars(&text[at], &text[at + 2], byte, kHexadecimal);
    at += 2;
  }
  return uuid;
}

Attributes AttributesOfCapability(const std::string& capability) {
  std::string_view text = capability;
  int major = 0;
  int minor = 0;
  if (!TakeNumber(text, '.', &major) || !TakeNumber(text, '\0', &minor) || major < 1 ||
      major > 99 || minor < 0 || minor > 9) {
    throw BadDescription("card capability '" + capability + "' is not like 8.6");
  }
  return AttributesOfArchitecture(major, minor);
}

void OverrideAttributes(const std::string& overrides, Attributes& attributes) {
  for (std::string_view text = overrides; !text.empty();) {
    int number = 0;
    int value = 0;
    if (!TakeNumber(text, ':', &number) || number < 1 ||
        number >= static_cast<int>(attributes.size()) ||
        !(TakeNumber(text, ',', &value) || TakeNumber(text, '\0', &value))) {
      throw BadDescription("card attributes '" + overrides + "' are not number:value pairs " +
                           "with numbers from 1 to " + std::to_string(attributes.size() - 1));
    }
    attributes[number] = value;
  }
}

uint64_t NumberWithin(const Entry& entry, const std::string& key, uint64_t most) {
  const uint64_t value = entry.Number(key);
  if (value == 0 || value > most) {
    throw BadDescription("card " + key + " must be from 1 to " + std::to_string(most));
  }
  return value;
}

}  // namespace

Card::Card(const Entry& entry, int physical_index)
    : physical(physical_index),
      name(entry.Text("name")),
      uuid_bytes(ParseUuid(entry.Text("uuid"))),
      bus_id(CanonicalBusId(entry.Text("bus_id"))),
      memory(NumberWithin(entry, "memory", kMostMemory)),
      context_bytes(entry.Number("context_bytes", 0)),
      peer_access(entry.Flag("peer_access", true)),
      attributes(AttributesOfCapability(entry.Text("capability"))) {
  uuid = entry.Text("uuid").substr(sizeof "GPU-" - 1);
  BusAddress address;
  if (!ParseBusId(bus_id, &address)) {
    throw BadDescription("card bus_id '" + entry.Text("bus_id") + "' is not like 0000:01:00.0");
  }
  if (context_bytes > memory) {
    throw BadDescription("card context_bytes is more than its memory");
  }
  attributes[CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID] = address.domain;
  attributes[CU_DEVICE_ATTRIBUTE_PCI_BUS_ID] = address.bus;
  attributes[CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID] = address.device;
  attributes[CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] =
      NumberWithin(entry, "multiprocessors", SHRT_MAX);
  attributes[CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED] =
      entry.Flag("virtual_memory", true);
  OverrideAttributes(entry.Text("attributes", ""), attributes);
}

int Card::capability() const {
  return 10 * attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] +
         attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR];
}

bool IsNvidiaCard(const Entry& entry) {
  return entry.Number("vendor", kNvidiaVendor) == kNvidiaVendor && !entry.Flag("software", false);
}

std::string CanonicalBusId(const std::string& text) {
  BusAddress address;
  if (!ParseBusId(text, &address)) {
    return "";
  }
  char canonical[40];
  std::snprintf(canonical, sizeof canonical, "%04X:%02X:%02X.%d", address.domain, address.bus,
                address.device, address.function);
  return canonical;
}

}  // namespace tfmatrix::cuda
