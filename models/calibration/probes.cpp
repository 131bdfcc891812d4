#include "models/calibration/probes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "models/calibration/probe_writer.h"
#include "models/plan/knobs.h"

namespace truecost {
namespace {

using ProbeStep = std::function<void(ProbeWriter&)>;

class Probes {
 public:
  explicit Probes(char constraint) : constraint_(constraint) {}

  void add_scalar(const IrType& type) {
    add_arithmetic(type);
    add_plain_access(type);
  }

  void add_vector(const IrType& type) {
    add_arithmetic(type);
    add_intrinsics(type);
    add_casts(type);
    add_choices(type);
    add_shuffles(type);
    add_lanes(type);
    add_reductions(type);
    add_plain_access(type);
    add_masked_access(type);
    for (const int factor : {2, 3, 4}) add_interleaved_access(type, factor);
  }

  std::vector<Probe> take() { return std::move(all_); }

 private:
  /// `input` is the type that the arrays must hold.
  void add(const Operation& operation, const IrType& input, const ProbeStep& step,
           const std::string& form = "") {
    ProbeWriter writer(constraint_);
    for (int repeat = 0; repeat < kProbeRepeats; ++repeat) step(writer);
    const std::string name = fmt::format("probe_{}", all_.size());
    const char* reals = input.element == "f32" ? "floats" : "doubles";
    all_.push_back(
        {name, operation, form, input.is_real() ? reals : "integers", writer.function(name)});
  }

  void add_binary(const IrType& type, const char* op, int constant = 0) {
    const auto step = [&](ProbeWriter& out) {
      const IrValue left = out.input(type);
      const std::string right = constant == 0
                                    ? out.input(type, 1).name
                                    : fmt::format("splat ({} {})", type.scalar().text(), constant);
      out.keep(out.emit(type, fmt::format("{} {}, {}", op, left.text(), right)));
    };
    add({knob::kCostArithmetic, op, type.short_name()}, type, step,
        constant == 0 ? "" : "by a constant");
  }

  void add_arithmetic(const IrType& type) {
    if (type.is_real()) {
      for (const char* op : {"fadd", "fmul", "fdiv"}) add_binary(type, op);
      return;
    }
    for (const char* op : {"add", "xor", "mul"}) add_binary(type, op);
    if (type.lanes == 0) return;
    add_binary(type, "lshr");
    for (const char* op : {"shl", "lshr", "ashr", "udiv"}) add_binary(type, op, 7);
  }

  void add_call(const IrType& type, const char* name, int operands, const char* extra = "") {
    add({knob::kCostIntrinsic, name, type.short_name()}, type, [&](ProbeWriter& out) {
      std::vector<std::string> arguments(operands);
      for (int slot = 0; slot < operands; ++slot) arguments[slot] = out.input(type, slot).text();
      out.keep(out.emit(type, fmt::format("call {} @llvm.{}({}{})", type.text(), name,
                                          fmt::join(arguments, ", "), extra)));
    });
  }

  void add_intrinsics(const IrType& type) {
    if (type.is_real()) {
      add_call(type, "sqrt", 1);
      add_call(type, "fabs", 1);
      add_call(type, "fmuladd", 3);
      return;
    }
    add_call(type, "smin", 2);
    add_call(type, "umin", 2);
    add_call(type, "abs", 1, ", i1 false");
    add_call(type, "ctpop", 1);
  }

  void add_cast(const IrType& from, const char* op, const IrType& to) {
    const auto step = [&](ProbeWriter& out) {
      out.keep(out.emit(to, fmt::format("{} {} to {}", op, out.input(from).text(), to.text())));
    };
    add({knob::kCostCast, op, to.short_name()}, from, step, "from " + from.short_name());
  }

  void add_casts(const IrType& type) {
    const int bits = type.element_bits();
    if (type.is_real()) {
      const IrType whole = type.of(fmt::format("i{}", bits));
      add_cast(whole, "sitofp", type);
      add_cast(type, "fptosi", whole);
      if (bits == 32) return;
      add_cast(type.of("f32"), "fpext", type);
      add_cast(type, "fptrunc", type.of("f32"));
      return;
    }
    for (int narrow = bits / 2; narrow >= std::max(8, bits / 4); narrow /= 2) {
      const IrType part = type.of(fmt::format("i{}", narrow));
      add_cast(part, "zext", type);
      add_cast(part, "sext", type);
      add_cast(type, "trunc", part);
    }
  }

  void add_choices(const IrType& type) {
    const auto choose = [&](ProbeWriter& out, const IrValue& mask) {
      const IrValue first = out.input(type, 2);
      const IrValue second = out.input(type, 3);
      out.keep(out.emit(
          type, fmt::format("select {}, {}, {}", mask.text(), first.text(), second.text())));
    };
    add({knob::kCostCompare, "select", type.short_name()}, type,
        [&](ProbeWriter& out) { choose(out, out.mask(type.lanes)); });
    const char* op = type.is_real() ? "fcmp" : "icmp";
    const auto compare = [&](ProbeWriter& out) {
      const IrValue left = out.input(type);
      const IrValue right = out.input(type, 1);
      choose(out,
             out.emit(type.of("i1"), fmt::format("{} {} {}, {}", op, type.is_real() ? "ogt" : "sgt",
                                                 left.text(), right.name)));
    };
    add({knob::kCostCompare, op, type.short_name()}, type, compare, "with a select");
  }

  void add_shuffles(const IrType& type) {
    const int lanes = type.lanes;
    const auto shuffle = [&](const char* kind, const std::function<int(int)>& pick) {
      add({knob::kCostShuffle, kind, type.short_name()}, type, [&](ProbeWriter& out) {
        const IrValue first = out.input(type);
        out.keep(out.shuffle(first, out.input(type, 1), lanes, pick));
      });
    };
    shuffle("broadcast", [](int) { return 0; });
    shuffle("reverse", [=](int lane) { return lanes - 1 - lane; });
    shuffle("select", [=](int lane) { return lane + (lane % 2 * lanes); });
    shuffle("permute-two",
            [=](int lane) { return (((lane * 3) + 1) % lanes) + (lane % 2 * lanes); });
    if (lanes > 2) shuffle("permute", [=](int lane) { return ((lane * 3) + 1) % lanes; });
  }

  void add_lanes(const IrType& type) {
    const int last = type.lanes - 1;
    add({knob::kCostInsertExtract, "extractelement", type.short_name()}, type,
        [&](ProbeWriter& out) {
          out.keep(out.emit(type.scalar(), fmt::format("extractelement {}, i32 {}",
                                                       out.input(type).text(), last)));
        });
    add({knob::kCostInsertExtract, "insertelement", type.short_name()}, type,
        [&](ProbeWriter& out) {
          const IrValue vector = out.input(type);
          out.keep(out.emit(type, fmt::format("insertelement {}, {}, i32 {}", vector.text(),
                                              out.input(type.scalar()).text(), last)));
        });
  }

  void add_reductions(const IrType& type) {
    using Names = std::vector<std::string>;
    const Names kinds =
        type.is_real() ? Names{"fadd", "fmul", "fmin", "fmax"}
                       : Names{"add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"};
    for (const std::string& kind : kinds) {
      add({knob::kCostReduction, kind, type.short_name()}, type, [&](ProbeWriter& out) {
        std::string operands = out.input(type).text();
        if (kind == "fadd" || kind == "fmul") {
          operands.insert(0, type.scalar().text() + (kind == "fadd" ? " -0.0, " : " 1.0, "));
        }
        out.keep(out.emit(type.scalar(), fmt::format("call {}{} @llvm.vector.reduce.{}({})",
                                                     type.is_real() ? "fast " : "",
                                                     type.scalar().text(), kind, operands)));
      });
    }
  }

  static IrValue load(ProbeWriter& out, const IrType& type) {
    return out.emit(type,
                    fmt::format("load {}, {}, align 1", type.text(), out.address(false).text()));
  }

  static void store(ProbeWriter& out, const IrValue& value) {
    out.emit(fmt::format("store {}, {}, align 1", value.text(), out.address(true).text()));
  }

  void add_plain_access(const IrType& type) {
    add({knob::kCostMemory, "load", type.short_name()}, type,
        [&](ProbeWriter& out) { out.keep(load(out, type)); });
    add({knob::kCostMemory, "store", type.short_name()}, type,
        [&](ProbeWriter& out) { store(out, out.input(type)); });
  }

  void add_masked_access(const IrType& type) {
    // Where the CPU lacks the access it takes a branch for each lane, which no cost would choose.
    constexpr int kMostLanes = 16;
    if (type.lanes > kMostLanes) return;
    const int bytes = type.element_bits() / 8;
    const auto access = [&](KnobId knob, const std::string& intrinsic, bool indexed) {
      const bool writes = intrinsic == "store" || intrinsic == "scatter";
      add({knob, writes ? "store" : "load", type.short_name()}, type, [&](ProbeWriter& out) {
        IrValue place = out.address(writes);
        IrValue mask{type.of("i1"), "splat (i1 true)"};
        if (indexed) {
          place =
              out.emit(type.of("ptr"), fmt::format("getelementptr {}, {}, {}", type.scalar().text(),
                                                   place.text(), out.indices(type.lanes).text()));
        } else {
          mask = out.mask(type.lanes);
        }
        const std::string where =
            fmt::format("{} align {} {}, {}", place.type.text(), bytes, place.name, mask.text());
        if (writes) {
          out.emit(fmt::format("call void @llvm.masked.{}({}, {})", intrinsic,
                               out.input(type).text(), where));
        } else {
          out.keep(out.emit(type, fmt::format("call {0} @llvm.masked.{1}({2}, {0} poison)",
                                              type.text(), intrinsic, where)));
        }
      });
    };
    access(knob::kCostMasked, "load", false);
    access(knob::kCostMasked, "store", false);
    access(knob::kCostGather, "gather", true);
    access(knob::kCostGather, "scatter", true);
  }

  void add_interleaved_access(const IrType& type, int factor) {
    const int lanes = type.lanes;
    const IrType all = type.with_lanes(lanes * factor);
    const std::string form = fmt::format("{} members", factor);
    const auto read = [&](ProbeWriter& out) {
      const IrValue group = load(out, all);
      for (int member = 0; member < factor; ++member) {
        out.keep(
            out.shuffle(group, group, lanes, [=](int lane) { return (lane * factor) + member; }));
      }
    };
    const auto write = [&](ProbeWriter& out) {
      const auto join = [&](int first) {
        IrValue left = out.input(type, first);
        if (factor == 2) return left;
        return out.shuffle(left, out.input(type, first + 1), 2 * lanes, std::identity());
      };
      const IrValue low = join(0);
      store(out, out.shuffle(low, join(2), all.lanes,
                             [=](int lane) { return (lane % factor * lanes) + (lane / factor); }));
    };
    add({knob::kCostInterleaved, "load", all.short_name()}, type, read, form);
    add({knob::kCostInterleaved, "store", all.short_name()}, type, write, form);
  }

  char constraint_;
  std::vector<Probe> all_;
};

}  // namespace

std::vector<Probe> generate_probes(const VectorUnit& unit, bool widest_only) {
  Probes probes(unit.constraint);
  for (const char* element : {"i32", "i64", "f32", "f64"}) probes.add_scalar({element});
  for (int bits = widest_only ? unit.register_bits : 128; bits <= unit.register_bits; bits *= 2) {
    for (const char* element : {"i8", "i16", "i32", "i64", "f32", "f64"}) {
      const IrType lane{element};
      probes.add_vector(lane.with_lanes(bits / lane.element_bits()));
    }
  }
  return probes.take();
}

std::string chain_source() {
  ProbeWriter writer('r');
  // An addition of a constant would not do: some CPUs fold those away.
  const IrValue addend = writer.input({"i64"}, 1);
  for (int step = 0; step < kChainLength; ++step) writer.accumulate(addend);
  return writer.function(kChainName);
}

}  // namespace truecost
