#include "models/calibration/probe_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace truecost {
namespace {

// Inline assembly takes no narrower vector.
constexpr int kNarrowestRegister = 128;

IrType padded(const IrType& type) {
  if (type.lanes == 0) return type;
  return type.with_lanes(std::max(type.lanes, kNarrowestRegister / type.element_bits()));
}

}  // namespace

int IrType::element_bits() const { return element == "ptr" ? 64 : std::stoi(element.substr(1)); }

std::string IrType::text() const {
  std::string name = element;
  if (is_real()) name = element == "f32" ? "float" : "double";
  return lanes == 0 ? name : fmt::format("<{} x {}>", lanes, name);
}

std::string IrType::short_name() const {
  return lanes == 0 ? element : fmt::format("v{}{}", lanes, element);
}

char ProbeWriter::constraint(const IrType& type) const {
  return type.lanes > 0 || type.is_real() ? vector_constraint_ : 'r';
}

void ProbeWriter::once(const std::string& setup) {
  if (setup_.find(setup) == std::string::npos) setup_ += "  " + setup + '\n';
}

IrValue ProbeWriter::carry(const std::string& key, const IrType& type, const std::string& setup) {
  once(fmt::format("%{}.first = {}", key, setup));
  auto known = std::ranges::find(carried_, key, &Carried::key);
  if (known == carried_.end()) {
    known = carried_.insert(known, {key, {type, '%' + key + ".first"}, '%' + key});
  }
  IrValue hidden = emit(type, fmt::format(R"(call {0} asm sideeffect "", "={1},0"({0} {2}))",
                                          type.text(), constraint(type), known->latest));
  known->latest = hidden.name;
  return hidden;
}

IrValue ProbeWriter::input(const IrType& type, int slot) {
  const IrType whole = padded(type);
  IrValue value =
      carry(fmt::format("{}.{}", whole.short_name(), slot), whole,
            fmt::format("load volatile {}, ptr %{}, align 1", whole.text(), slot % 2 ? 'b' : 'a'));
  if (whole.lanes == type.lanes) return value;
  return shuffle(value, value, type.lanes, [](int lane) { return lane; });
}

IrValue ProbeWriter::address(bool writable) {
  const char* array = writable ? "o" : "a";
  return carry(fmt::format("{}.address", array), {"ptr"},
               fmt::format("getelementptr i8, ptr %{}, i64 0", array));
}

IrValue ProbeWriter::mask(int lanes) {
  once(fmt::format("%flags = load <{} x i8>, ptr %m, align 1", lanes));
  once(fmt::format("%mask = icmp ne <{} x i8> %flags, zeroinitializer", lanes));
  return {{"i1", lanes}, "%mask"};
}

IrValue ProbeWriter::indices(int lanes) {
  once(fmt::format("%indices = load <{} x i32>, ptr %x, align 1", lanes));
  return {{"i32", lanes}, "%indices"};
}

IrValue ProbeWriter::emit(const IrType& type, const std::string& instruction) {
  IrValue value{type, fmt::format("%v{}", ++values_)};
  emit(value.name + " = " + instruction);
  return value;
}

void ProbeWriter::emit(const std::string& instruction) { body_ += "  " + instruction + '\n'; }

IrValue ProbeWriter::shuffle(const IrValue& first, const IrValue& second, int lanes,
                             const std::function<int(int)>& pick) {
  std::vector<std::string> picks(lanes, "i32 poison");
  for (int lane = 0; lane < lanes; ++lane) {
    if (pick(lane) >= 0) picks[lane] = fmt::format("i32 {}", pick(lane));
  }
  return emit(first.type.with_lanes(lanes),
              fmt::format("shufflevector {}, {}, <{} x i32> <{}>", first.text(), second.text(),
                          lanes, fmt::join(picks, ", ")));
}

void ProbeWriter::keep(const IrValue& result) {
  const int lanes = result.type.lanes;
  const int whole = padded(result.type).lanes;
  const IrValue kept = whole == lanes ? result : shuffle(result, result, whole, [=](int lane) {
    return lane < lanes ? lane : -1;
  });
  emit(fmt::format(R"(call void asm sideeffect "", "{}"({}))", constraint(kept.type), kept.text()));
}

void ProbeWriter::accumulate(const IrValue& addend) {
  const IrValue sum = carry("sum", addend.type, "add " + addend.type.text() + " 0, 0");
  std::ranges::find(carried_, "sum", &Carried::key)->latest =
      emit(sum.type, fmt::format("add {}, {}", sum.text(), addend.name)).name;
}

std::string ProbeWriter::function(const std::string& name) const {
  std::string phis;
  for (const Carried& value : carried_) {
    phis += fmt::format("  %{} = phi {} [{}, %entry], [{}, %loop]\n", value.key,
                        value.first.type.text(), value.first.name, value.latest);
  }
  return fmt::format(R"(
define void @{}(ptr %o, ptr %a, ptr %b, ptr %m, ptr %x, i64 %n) nounwind align 64 {{
entry:
{}  br label %loop
loop:
  %left = phi i64 [%n, %entry], [%next, %loop]
{}{}  %next = add i64 %left, -1
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}}
)",
                     name, setup_, phis, body_);
}

}  // namespace truecost
