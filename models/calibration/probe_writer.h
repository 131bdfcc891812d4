// Writes one probe's IR. Empty inline assembly hides each operand from the optimizer and takes each
// result, so that the operation can be neither hoisted nor dropped.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace truecost {

struct IrType {
  /// Such as "i32", "f64" or "ptr".
  std::string element;
  /// 0 for a scalar.
  int lanes = 0;

  [[nodiscard]] bool is_real() const { return element.starts_with('f'); }
  [[nodiscard]] int element_bits() const;
  [[nodiscard]] IrType scalar() const { return {element}; }
  [[nodiscard]] IrType with_lanes(int count) const { return {element, count}; }
  [[nodiscard]] IrType of(const std::string& other) const { return {other, lanes}; }
  /// As the IR spells it.
  [[nodiscard]] std::string text() const;
  /// As a plan spells it.
  [[nodiscard]] std::string short_name() const;
};

struct IrValue {
  IrType type;
  std::string name;

  /// With its type, as an operand.
  [[nodiscard]] std::string text() const { return type.text() + ' ' + name; }
};

class ProbeWriter {
 public:
  explicit ProbeWriter(char vector_constraint) : vector_constraint_(vector_constraint) {}

  /// A value that is new in each repeat. Each `slot` is another one, from array `%a` or `%b`.
  IrValue input(const IrType& type, int slot = 0);
  /// Likewise the address of the input or the output.
  IrValue address(bool writable);
  /// The same in all repeats: a mask with about half its lanes set, and indices.
  IrValue mask(int lanes);
  IrValue indices(int lanes);

  IrValue emit(const IrType& type, const std::string& instruction);
  void emit(const std::string& instruction);
  /// Lane i of the result is lane `pick(i)` of the two operands joined; below 0, it is left open.
  IrValue shuffle(const IrValue& first, const IrValue& second, int lanes,
                  const std::function<int(int)>& pick);
  void keep(const IrValue& result);
  /// Adds to a sum that is carried from each addition to the next, also across iterations.
  void accumulate(const IrValue& addend);

  [[nodiscard]] std::string function(const std::string& name) const;

 private:
  struct Carried {
    std::string key;
    IrValue first;
    std::string latest;
  };

  IrValue carry(const std::string& key, const IrType& type, const std::string& setup);
  [[nodiscard]] char constraint(const IrType& type) const;
  void once(const std::string& setup);

  char vector_constraint_;
  std::string setup_;
  std::string body_;
  std::vector<Carried> carried_;
  int values_ = 0;
};

}  // namespace truecost
