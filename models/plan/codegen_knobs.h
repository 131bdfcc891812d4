// The knobs of the code generator; see knobs.h.
#pragma once

#include <array>

#include "models/plan/catalogue.h"

namespace truecost::knob {

inline constexpr Knob kCodegenLoopAlignment = {
    .name = "codegen.loop-alignment",
    .transform = "codegen",
    .description = "the bytes to which a function's innermost loops are aligned",
    .when_more = "starts its inner loops at multiples of {} bytes",
    .turning_point = 0,
    .min = 16,
    .max = 64,
    .power_of_two = true,
    .trial_values = {64, 32},
    .promise = 0.15,
    .keeps_operations = true};

inline constexpr Knob kCodegenBranchBoundaries = {
    .name = "codegen.branch-boundaries",
    .transform = "codegen",
    .description = "1 pads x86 code so that no branch crosses a 32-byte boundary",
    .when_more = "is padded so that no branch crosses a 32-byte boundary",
    .turning_point = 1,
    .scope = Scope::kFile,
    .trial_values = {1, 0},
    .promise = 0.22,
    .compiler_option = "-x86-branches-within-32B-boundaries",
    .compiler_option_prefix = "-mllvm",
    .keeps_operations = true};

inline constexpr Knob kCodegenSplitCold = {
    .name = "codegen.split-cold",
    .transform = "codegen",
    .description = "1 moves the blocks that hardly ever ran out of their functions",
    .when_more = "keeps its rarely run code elsewhere",
    .turning_point = 1,
    .scope = Scope::kFile,
    .trial_values = {1, 0},
    .promise = 0.15,
    .compiler_option = "-enable-split-machine-functions",
    .compiler_option_prefix = "-mllvm",
    .keeps_operations = true,
    .needs_profile = true};
inline constexpr Knob kCodegenFunctionOrder = {
    .name = "codegen.function-order",
    .transform = "codegen",
    .description = "1 puts a file's functions near those that they call most",
    .when_more = "lies near the functions that it calls most",
    .turning_point = 1,
    .scope = Scope::kFile,
    .trial_values = {1, 0},
    .promise = 0.12,
    .keeps_operations = true,
    .needs_profile = true};

inline constexpr Knob kCodegenBlockLayout = {
    .name = "codegen.block-layout",
    .transform = "codegen",
    .description = "1 orders a function's blocks for the shortest hot jumps (ext-TSP)",
    .when_more = "orders its code so that the most frequent jumps are short, or not needed",
    .trial_values = {1, 0},
    .promise = 0.4,
    .options = {"enable-ext-tsp-block-placement"},
    .subject = Subject::kBranches,
    .keeps_operations = true};

inline constexpr Knob kCodegenPlaceBlocks = {
    .name = "codegen.place-blocks",
    .transform = "codegen",
    .description = "0 leaves a function's blocks in the optimizer's order, and its loops unaligned",
    .when_less = "keeps its code near the order of the source",
    .trial_values = {0, 1},
    .promise = 0.1,
    .pass = "block-placement",
    .subject = Subject::kBranches,
    .keeps_operations = true};

inline constexpr Knob kCodegenRotateLoops = {
    .name = "codegen.rotate-loops",
    .transform = "codegen",
    .description = "1 weighs every block of a loop as its first one in memory",
    .when_more = "lays out a loop so that its usual path takes the fewest jumps",
    .trial_values = {1, 0},
    .promise = 0.2,
    .options = {"force-precise-rotation-cost"},
    .subject = Subject::kBranchyLoop,
    .keeps_operations = true};

inline constexpr Knob kCodegenJumpAlignment = {
    .name = "codegen.jump-alignment",
    .transform = "codegen",
    .description = "aligns code that is only jumped to, to 2 to this power of bytes",
    .when_more = "pads the places that it jumps to, so that the CPU fetches them sooner",
    .max = 6,
    .trial_values = {4, 5, 0},
    .promise = 0.12,
    .options = {"align-all-nofallthru-blocks"},
    .subject = Subject::kBranches,
    .keeps_operations = true};

inline constexpr Knob kCodegenTailCopySize = {
    .name = "codegen.tail-copy-size",
    .transform = "codegen",
    .description = "the most instructions that are copied to save a jump",
    .when_less = "shares the code after an if or switch instead of copying it into the arms",
    .when_more = "copies the code after an if or switch into each arm, to save a jump",
    .max = 64,
    .trial_values = {12, 0, 4},
    .promise = 0.25,
    .options = {"tail-dup-placement-threshold", "tail-dup-placement-aggressive-threshold"},
    .subject = Subject::kBranches,
    .keeps_operations = true};

inline constexpr Knob kCodegenTailMerge = {
    .name = "codegen.tail-merge",
    .transform = "codegen",
    .description = "0 keeps blocks apart that end in the same instructions",
    .when_less = "keeps the equal ends of different paths apart, which saves a jump",
    .trial_values = {0, 1},
    .promise = 0.2,
    .options = {"enable-tail-merge"},
    .subject = Subject::kBranches,
    .keeps_operations = true};

inline constexpr Knob kCodegenDispatchCopies = {
    .name = "codegen.dispatch-copies",
    .transform = "codegen",
    .description = "the most cases of a switch for which each gets its own copy of the jump",
    .when_less = "jumps to the next case of its switch from one shared place",
    .when_more =
        "ends each case of its switch with its own jump to the next, which the CPU predicts better",
    .max = 1000,
    .trial_values = {1000, 16},
    .promise = 0.9,
    .options = {"tail-dup-pred-size", "tail-dup-succ-size"},
    .subject = Subject::kDispatch,
    .pays_with = {{.knob = &kCodegenTailMerge, .value = 0}}};

inline constexpr Knob kCodegenJumpTableCases = {
    .name = "codegen.jump-table-cases",
    .transform = "codegen",
    .description = "the fewest cases for which a switch jumps through a table",
    .when_less = "jumps through a table even for a small switch",
    .when_more = "finds the case of a switch by comparisons instead of a table of jumps",
    .min = 2,
    .max = 10000,
    .trial_values = {10000, 4},
    .promise = 0.5,
    .options = {"min-jump-table-entries", "aarch64-min-jump-table-entries"},
    .subject = Subject::kSwitch};

inline constexpr Knob kCodegenBitTestCases = {
    .name = "codegen.bit-test-cases",
    .transform = "codegen",
    .description = "the fewest comparisons that a test of a bit mask may replace in a switch",
    .when_more = "compares a switch's cases one by one instead of testing a bit mask",
    .min = 2,
    .max = 64,
    .trial_values = {64, 2},
    .promise = 0.1,
    .options = {"min-bit-test-cmps"},
    .subject = Subject::kSwitch};

// Less than LLVM's own would branch on each side of "a & b", which the source does not.
inline constexpr Knob kCodegenJoinedConditionCost = {
    .name = "codegen.joined-condition-cost",
    .transform = "codegen",
    .description = "the work that is done in vain so that && or || takes one branch",
    .when_more = "computes both sides of && and ||, and branches once",
    .min = 2,
    .max = 100,
    .trial_values = {30, 2},
    .promise = 0.35,
    .options = {"x86-br-merging-base-cost"},
    .subject = Subject::kJoinedCondition};

inline constexpr Knob kCodegenKeepMoves = {
    .name = "codegen.keep-moves",
    .transform = "codegen",
    .description = "1 turns no conditional move back into a branch",
    .when_more = "chooses between values with conditional moves, never with branches",
    .trial_values = {1, 0},
    .promise = 0.3,
    .options = {"x86-cmov-converter=0", "disable-cgp-select2branch=1"},
    .subject = Subject::kChoice};

inline constexpr Knob kCodegenStrengthReduction = {
    .name = "codegen.strength-reduction",
    .transform = "codegen",
    .description = "0 leaves a loop's counters and addresses as the optimizer wrote them",
    .when_less =
        "indexes arrays by the loop counter as written, with no further pointers or counters",
    .trial_values = {0, 1},
    .promise = 0.3,
    .pass = "Loop Strength Reduction",
    .subject = Subject::kIndexedLoop};

inline constexpr Knob kCodegenFewestRegisters = {
    .name = "codegen.fewest-registers",
    .transform = "codegen",
    .description = "1 has strength reduction save registers rather than instructions",
    .when_more = "steps through arrays with as few registers as it can",
    .trial_values = {1, 0},
    .promise = 0.15,
    .options = {"lsr-insns-cost=0"},
    .subject = Subject::kIndexedLoop};

inline constexpr Knob kCodegenHoist = {
    .name = "codegen.hoist",
    .transform = "codegen",
    .description = "0 leaves invariant machine instructions in their loops",
    .when_less = "makes constants and addresses anew inside a loop, which frees registers",
    .trial_values = {0, 1},
    .promise = 0.2,
    .pass = "early-machinelicm",
    .subject = Subject::kCrowdedLoop,
    .changes_strict_fp = true,
    .keeps_operations = true};

inline constexpr Knob kCodegenSink = {
    .name = "codegen.sink",
    .transform = "codegen",
    .description = "0 moves no machine instruction down to the branch that uses it",
    .when_less = "computes values before a branch, and not only in the arm that needs them",
    .trial_values = {0, 1},
    .promise = 0.2,
    .pass = "machine-sink",
    .subject = Subject::kBranchyLoop,
    .changes_strict_fp = true,
    .keeps_operations = true};

inline constexpr Knob kCodegenSchedule = {
    .name = "codegen.schedule",
    .transform = "codegen",
    .description = "0 skips the machine scheduler, and keeps closer to the source's order",
    .when_less = "keeps its instructions near the order of the source",
    .trial_values = {0, 1},
    .promise = 0.15,
    .options = {"enable-misched"},
    .subject = Subject::kLongBlock,
    .changes_strict_fp = true,
    .keeps_operations = true};

inline constexpr Knob kCodegenSavedRegisterCost = {
    .name = "codegen.saved-register-cost",
    .transform = "codegen",
    .description =
        "what the register allocator charges for the first use of a callee-saved register",
    .when_more = "saves fewer registers on entry, and spills on its rare paths instead",
    .max = 1000,
    .trial_values = {100, 0},
    .promise = 0.12,
    .options = {"regalloc-csr-first-time-cost"},
    .subject = Subject::kConditionalCall,
    .changes_strict_fp = true,
    .keeps_operations = true};

inline constexpr Knob kCodegenAllocateBackwards = {
    .name = "codegen.allocate-backwards",
    .transform = "codegen",
    .description = "1 gives out a block's registers from its end",
    .when_more = "gives out registers in another order, so that other values are spilled",
    .trial_values = {1, 0},
    .promise = 0.12,
    .options = {"greedy-reverse-local-assignment"},
    .subject = Subject::kCrowdedLoop,
    .changes_strict_fp = true,
    .keeps_operations = true};

inline constexpr Knob kCodegenSpillInPlace = {
    .name = "codegen.spill-in-place",
    .transform = "codegen",
    .description = "1 leaves spills where the register allocator splits a value",
    .when_more = "stores and reloads values at other places when registers run out",
    .trial_values = {1, 0},
    .promise = 0.1,
    .options = {"split-spill-mode=default"},
    .subject = Subject::kCrowdedLoop,
    .changes_strict_fp = true,
    .keeps_operations = true};

inline constexpr Knob kCodegenShiftProducts = {
    .name = "codegen.shift-products",
    .transform = "codegen",
    .description = "0 multiplies by a constant with one instruction instead of shifts and sums",
    .when_less = "multiplies by constants directly, and not by shifts and sums",
    .trial_values = {0, 1},
    .promise = 0.12,
    .options = {"mul-constant-optimization"},
    .subject = Subject::kConstantProduct};

/// For the values of tuning.cpu from 1 on.
inline constexpr std::array kTunedCpus = {"generic", "icelake-server", "znver4"};

inline constexpr Knob kTuningCpu = {
    .name = "tuning.cpu",
    .transform = "codegen",
    .description =
        "whose costs and scheduling are used: 0 the build's, 1 a generic CPU's, 2 Intel's Ice "
        "Lake's, 3 AMD's Zen 4's",
    .when_more = "is compiled with another CPU's costs, for the same instruction set",
    .max = 3,
    .trial_values = {1, 2, 3, 0},
    .promise = 0.35};

// Only to remove the feature: it adds a branch on the operands.
inline constexpr Knob kTuningNarrowDivision = {
    .name = "tuning.narrow-division",
    .transform = "codegen",
    .description = "0 divides 64-bit numbers with no test for whether 32 bits would do",
    .when_less = "divides 64-bit numbers at once, with no test for small ones first",
    .trial_values = {0, 1},
    .promise = 0.6,
    .cpu_feature = "idivq-to-divl",
    .subject = Subject::kWideDivision};

inline constexpr Knob kTuningSlowDoubleShift = {
    .name = "tuning.slow-double-shift",
    .transform = "codegen",
    .description = "1 avoids the instructions SHLD and SHRD, 0 uses them",
    .when_less = "shifts across two words with one instruction",
    .when_more = "shifts across two words with two plain shifts",
    .trial_values = {1, 0},
    .promise = 0.4,
    .cpu_feature = "slow-shld",
    .subject = Subject::kDoubleShift};

inline constexpr Knob kTuningNoGather = {
    .name = "tuning.no-gather",
    .transform = "codegen",
    .description = "1 loads the lanes of a vector one by one, 0 may gather them",
    .when_less = "may load scattered elements with one gather instruction",
    .when_more = "loads scattered elements one by one instead of with a gather instruction",
    .trial_values = {1, 0},
    .promise = 0.6,
    .cpu_feature = "prefer-no-gather",
    .subject = Subject::kGather};

}  // namespace truecost::knob
