// The knobs of the vectorizers, the unrollers, the inliner and the profile. The build lists each
// `inline constexpr Knob` of this file, scalar_knobs.h and codegen_knobs.h in knobs(), in that
// order, and docs/knobs.md is generated from that.
#pragma once

#include "models/plan/catalogue.h"

namespace truecost::knob {

inline constexpr std::initializer_list<int> kCostPercentages = {800, 10, 200, 50};

constexpr Knob cost(std::string_view name, std::string_view description, double promise) {
  return {.name = name,
          .description = description,
          .when_less = "takes some vector instructions to be cheaper than LLVM's tables say",
          .when_more = "takes some vector instructions to be dearer than LLVM's tables say",
          .turning_point = 100,
          .max = 10000,
          .trial_values = kCostPercentages,
          .promise = promise,
          .tti = true,
          .is_cost = true};
}

inline constexpr Knob kCostArithmetic =
    cost("cost.arithmetic", "arithmetic, logic and shifts", 0.8);
inline constexpr Knob kCostCast = cost("cost.cast", "extensions, truncations and conversions", 0.4);
inline constexpr Knob kCostCompare = cost("cost.compare", "compares and selects", 0.4);
inline constexpr Knob kCostMemory = cost("cost.memory", "plain loads and stores", 0.4);
inline constexpr Knob kCostMasked = cost("cost.masked", "masked loads and stores", 0.6);
inline constexpr Knob kCostGather =
    cost("cost.gather", "gathers, scatters and strided access", 0.6);
inline constexpr Knob kCostInterleaved =
    cost("cost.interleaved", "groups of interleaved loads or stores", 0.5);
inline constexpr Knob kCostShuffle = cost("cost.shuffle", "shuffles", 0.4);
inline constexpr Knob kCostInsertExtract =
    cost("cost.insert-extract", "moving values into and out of lanes", 0.4);
inline constexpr Knob kCostReduction = cost("cost.reduction", "horizontal reductions", 0.5);
inline constexpr Knob kCostIntrinsic = cost("cost.intrinsic", "other intrinsics", 0.5);

inline constexpr Knob kVectorizeWidth = {
    .name = "vectorize.width",
    .transform = "loop-vectorize",
    .description = "lanes in a loop's vectors; 1 keeps it scalar",
    .when_less = "keeps a loop free of vector instructions",
    .when_more = "handles {} elements of a loop with each vector instruction",
    .turning_point = 2,
    .scope = Scope::kSite,
    .min = 1,
    .max = 64,
    .power_of_two = true,
    .trial_values = {16, 4, 1, 32, 8, 2},
    .promise = 0.7,
    .yields_to = {"force-vector-width"},
    .changes_strict_fp = true};

inline constexpr Knob kVectorizeInterleave = {
    .name = "vectorize.interleave",
    .transform = "loop-vectorize",
    .description = "vectors handled in one iteration",
    .when_less = "handles one vector in each turn of a loop",
    .when_more = "handles {} vectors in each turn of a loop",
    .turning_point = 2,
    .scope = Scope::kSite,
    .min = 1,
    .max = 16,
    .power_of_two = true,
    .trial_values = {2, 8, 1, 4},
    .promise = 0.4,
    .yields_to = {"force-vector-interleave"}};

inline constexpr Knob kVectorizeFoldTail = {
    .name = "vectorize.fold-tail",
    .transform = "loop-vectorize",
    .description = "1 masks the last iterations, 0 leaves them to a scalar loop",
    .when_less = "leaves a vector loop's last elements to a plain loop",
    .when_more = "handles a loop's last elements with masked vectors, and not in a second loop",
    .turning_point = 1,
    .scope = Scope::kSite,
    .trial_values = {1, 0},
    .promise = 0.12,
    .yields_to = {"prefer-predicate-over-epilogue"}};

inline constexpr Knob kVectorizeRegisterBits = {
    .name = "vectorize.register-bits",
    .transform = "loop-vectorize",
    .description = "preferred vector width, for both vectorizers and the code generator",
    .when_more = "uses vectors of up to {} bits",
    .turning_point = 0,
    .min = 128,
    .max = 512,
    .power_of_two = true,
    .trial_values = {512, 256, 128},
    .promise = 0.75,
    .slows_core_at = 512};

inline constexpr Knob kVectorizeMaxInterleave = {
    .name = "vectorize.max-interleave",
    .transform = "loop-vectorize",
    .description = "the most that the cost model may interleave",
    .when_less = "handles one vector in each turn of its loops",
    .when_more = "handles up to {} vectors in each turn of its loops",
    .turning_point = 2,
    .min = 1,
    .max = 16,
    .power_of_two = true,
    .trial_values = {8, 1, 2},
    .promise = 0.08,
    .tti = true,
    .yields_to = {"force-vector-interleave", "force-target-max-vector-interleave"}};

inline constexpr Knob kVectorizeMaxBandwidth = {
    .name = "vectorize.max-bandwidth",
    .transform = "loop-vectorize",
    .description = "1 lets a loop's narrowest type set the width, 0 its widest",
    .when_less = "sizes a loop's vectors by its widest type",
    .when_more = "sizes a loop's vectors by its narrowest type",
    .turning_point = 1,
    .trial_values = {1, 0},
    .promise = 0.25,
    .tti = true,
    .yields_to = {"vectorizer-maximize-bandwidth"}};

inline constexpr Knob kVectorizeThreshold = {
    .name = "vectorize.threshold",
    .transform = "loop-vectorize",
    .description = "percentage applied to every vector cost; above 100, a loop must gain more",
    .when_less = "uses vectors in loops where LLVM expects no gain",
    .when_more = "uses vectors only in loops where LLVM expects a large gain",
    .turning_point = 100,
    .min = 1,
    .max = 10000,
    .trial_values = {50, 200, 800},
    .promise = 0.06,
    .tti = true};

inline constexpr Knob kVectorizeEpilogueMinWidth = {
    .name = "vectorize.epilogue-min-width",
    .transform = "loop-vectorize",
    .description = "lanes in an iteration from which the remainder is vectorized too",
    .when_less = "handles a vector loop's last elements with narrower vectors",
    .when_more = "leaves a vector loop's last elements to a plain loop",
    .turning_point = 16,
    .min = 2,
    .max = 1024,
    .trial_values = {4, 1024},
    .promise = 0.12,
    .tti = true,
    .yields_to = {"epilogue-vectorization-minimum-VF", "enable-epilogue-vectorization"}};

inline constexpr Knob kVectorizeMinTripCount = {
    .name = "vectorize.min-trip-count",
    .transform = "loop-vectorize",
    .description = "trip count below which a loop may have no remainder or run-time check",
    .when_less = "uses vectors even in short loops",
    .when_more = "keeps short loops free of vector instructions",
    .turning_point = 16,
    .max = 1024,
    .trial_values = {2, 64},
    .promise = 0.3,
    .llvm_option = "vectorizer-min-trip-count"};

inline constexpr Knob kVectorizeRuntimeChecks = {
    .name = "vectorize.runtime-checks",
    .transform = "loop-vectorize",
    .description = "the most overlap checks that may guard a vector loop",
    .when_less = "uses no vectors where it would first have to test that arrays do not overlap",
    .when_more = "tests that many arrays do not overlap, so that a loop can use vectors",
    .turning_point = 128,
    .max = 1024,
    .trial_values = {0, 512},
    .promise = 0.8,
    .llvm_option = "vectorize-memory-check-threshold"};

inline constexpr Knob kEarlyExitWidth = {
    .name = "early-exit.width",
    .transform = "early-exit",
    .description = "lanes in a search loop's vectors; 1 keeps it scalar",
    .when_less = "searches one element at a time",
    .when_more = "searches {} elements with each vector instruction",
    .turning_point = 2,
    .scope = Scope::kSite,
    .min = 1,
    .max = 64,
    .power_of_two = true,
    .trial_values = {16, 1, 32, 8, 4},
    .promise = 0.6,
    .yields_to = {"force-vector-width"},
    .changes_strict_fp = true};

inline constexpr Knob kEarlyExitInterleave = {
    .name = "early-exit.interleave",
    .transform = "early-exit",
    .description = "vectors searched between two tests for an exit",
    .when_less = "tests for the end of a search after each vector",
    .when_more = "tests for the end of a search once in {} vectors",
    .turning_point = 2,
    .scope = Scope::kSite,
    .min = 1,
    .max = 16,
    .power_of_two = true,
    .trial_values = {4, 2, 8, 1},
    .promise = 0.9,
    .yields_to = {"force-vector-interleave"}};

inline constexpr Knob kSlpEnable = {
    .name = "slp.enable",
    .transform = "slp",
    .description = "0 skips the SLP vectorizer",
    .when_less = "does not pack neighbouring statements into vector instructions",
    .when_more = "packs neighbouring statements into vector instructions",
    .turning_point = 1,
    .trial_values = {0, 1},
    .promise = 0.75};

inline constexpr Knob kSlpThreshold = {
    .name = "slp.threshold",
    .transform = "slp",
    .description = "the gain in cost that a tree must exceed",
    .when_less = "packs neighbouring statements into vectors even where LLVM expects no gain",
    .when_more = "packs neighbouring statements into vectors only where LLVM expects a large gain",
    .turning_point = 0,
    .min = -100,
    .max = 1000,
    .trial_values = {4, -4, 16, -16, 64},
    .promise = 0.45,
    .llvm_option = "slp-threshold"};

inline constexpr Knob kSlpRegisterBits = {
    .name = "slp.register-bits",
    .transform = "slp",
    .description = "the widest vector that SLP builds",
    .when_more = "packs neighbouring statements into vectors of up to {} bits",
    .turning_point = 0,
    .min = 64,
    .max = 1024,
    .power_of_two = true,
    .trial_values = {128, 512, 256},
    .promise = 0.25,
    .tti = true,
    .yields_to = {"slp-max-reg-size"}};

inline constexpr Knob kSlpMinTreeSize = {
    .name = "slp.min-tree-size",
    .transform = "slp",
    .description = "size below which a tree must be vectorizable as a whole",
    .when_less = "packs even very short computations into vectors",
    .when_more = "leaves short computations out of vectors",
    .turning_point = 3,
    .min = 1,
    .max = 64,
    .trial_values = {8, 1},
    .promise = 0.08,
    .llvm_option = "slp-min-tree-size"};

inline constexpr Knob kSlpOddWidths = {
    .name = "slp.odd-widths",
    .transform = "slp",
    .description = "1 allows vectors whose length is not a power of 2, such as 3",
    .when_more = "packs statements into vectors of odd lengths, such as 3",
    .turning_point = 1,
    .trial_values = {1, 0},
    .promise = 0.3,
    .llvm_option = "slp-vectorize-non-power-of-2"};

inline constexpr Knob kSlpReductions = {
    .name = "slp.reductions",
    .transform = "slp",
    .description = "0 leaves horizontal reductions scalar",
    .when_less = "adds up values one by one, and not in a vector",
    .turning_point = 1,
    .trial_values = {0, 1},
    .promise = 0.25,
    .llvm_option = "slp-vectorize-hor"};

inline constexpr Knob kVectorCombineEnable = {
    .name = "vector-combine.enable",
    .transform = "vector-combine",
    .description = "0 skips VectorCombine",
    .when_less = "keeps its vector loads and shuffles as they first were",
    .turning_point = 1,
    .trial_values = {0, 1},
    .promise = 0.2};

inline constexpr Knob kMatrixFuse = {
    .name = "matrix.fuse",
    .transform = "matrix",
    .description = "0 never fuses a product with its loads and store",
    .when_less = "loads whole matrices before it multiplies them",
    .turning_point = 1,
    .trial_values = {0, 1},
    .promise = 0.3,
    .llvm_option = "fuse-matrix"};

inline constexpr Knob kMatrixForceFusion = {
    .name = "matrix.force-fusion",
    .transform = "matrix",
    .description = "1 fuses even where the operands fit in registers",
    .when_more = "multiplies even small matrices tile by tile",
    .turning_point = 1,
    .trial_values = {1, 0},
    .promise = 0.3,
    .llvm_option = "force-fuse-matrix"};

inline constexpr Knob kMatrixTileSize = {
    .name = "matrix.tile-size",
    .transform = "matrix",
    .description = "rows and columns in a fused product's tiles",
    .when_more = "multiplies matrices in tiles of {} rows and columns",
    .turning_point = 0,
    .min = 2,
    .max = 16,
    .trial_values = {8, 2, 16, 4},
    .promise = 0.5,
    .llvm_option = "fuse-matrix-tile-size"};

inline constexpr Knob kMatrixLoops = {
    .name = "matrix.loops",
    .transform = "matrix",
    .description = "1 walks the tiles in loops, 0 unrolls them",
    .when_less = "has its own code for each tile of a matrix product",
    .when_more = "walks the tiles of a matrix product in loops",
    .turning_point = 1,
    .trial_values = {1, 0},
    .promise = 0.4,
    .llvm_option = "fuse-matrix-use-loops",
    .changes_strict_fp = true};

inline constexpr Knob kUnrollFull = {
    .name = "unroll.full",
    .transform = "unroll",
    .description = "for a loop of fixed length: 1 unrolls it fully, 0 keeps it for the vectorizer",
    .when_less = "keeps a loop of fixed length as a loop",
    .when_more = "replaces a loop of fixed length by a copy of its body for each turn",
    .turning_point = 1,
    .scope = Scope::kSite,
    .trial_values = {0, 1},
    .promise = 0.72,
    .yields_to = {"unroll-count", "unroll-threshold", "unroll-full-max-count"},
    .acts_early = true};

inline constexpr Knob kUnrollCount = {
    .name = "unroll.count",
    .transform = "unroll",
    .description = "copies of the body after vectorization; 1 does not unroll",
    .when_less = "does not unroll a loop",
    .when_more = "does {} turns of a loop between two tests of its counter",
    .turning_point = 2,
    .scope = Scope::kSite,
    .min = 1,
    .max = 32,
    .trial_values = {4, 1, 8, 2},
    .promise = 0.35,
    .tti = true,
    .yields_to = {"unroll-count", "unroll-max-count", "unroll-partial-threshold",
                  "unroll-runtime"}};

inline constexpr Knob kUnrollEarlyExits = {
    .name = "unroll.early-exits",
    .transform = "unroll",
    .description = "copies of the body of a counted loop that can also end early",
    .when_more = "tests the counter of a search loop only once in several turns",
    .scope = Scope::kSite,
    .min = 1,
    .max = 8,
    .power_of_two = true,
    .trial_values = {4, 2, 1},
    .promise = 0.35,
    .tti = true,
    .yields_to = {"unroll-count", "unroll-runtime", "unroll-runtime-multi-exit"}};

inline constexpr Knob kUnrollPeel = {
    .name = "unroll.peel",
    .transform = "unroll",
    .description = "first iterations to split off after vectorization",
    .when_more = "does the first turns of a loop before the loop",
    .turning_point = 1,
    .scope = Scope::kSite,
    .max = 8,
    .trial_values = {1, 2},
    .promise = 0.04,
    .tti = true,
    .yields_to = {"unroll-count", "unroll-peel-count", "unroll-allow-peeling"}};

inline constexpr Knob kUnrollThreshold = {
    .name = "unroll.threshold",
    .transform = "unroll",
    .description = "the largest size that full unrolling may reach",
    .when_less = "keeps more loops of fixed length as loops",
    .when_more = "unrolls longer loops of fixed length completely",
    .turning_point = 300,
    .min = 1,
    .max = 4000,
    .trial_values = {1200, 50},
    .promise = 0.15,
    .tti = true,
    .yields_to = {"unroll-threshold", "unroll-threshold-aggressive", "unroll-threshold-default"},
    .acts_early = true};

inline constexpr Knob kUnrollPartialThreshold = {
    .name = "unroll.partial-threshold",
    .transform = "unroll",
    .description = "the largest size that partial and run-time unrolling may reach",
    .when_less = "does not unroll its loops in part",
    .when_more = "unrolls larger loops in part",
    .turning_point = 100,
    .max = 2000,
    .trial_values = {300, 0},
    .promise = 0.12,
    .tti = true,
    .yields_to = {"unroll-partial-threshold"}};

inline constexpr Knob kUnrollRuntime = {
    .name = "unroll.runtime",
    .transform = "unroll",
    .description = "whether loops of unknown length are unrolled",
    .when_less = "does not unroll loops of unknown length",
    .when_more = "unrolls loops of unknown length",
    .turning_point = 1,
    .trial_values = {0, 1},
    .promise = 0.12,
    .tti = true,
    .yields_to = {"unroll-runtime"}};

inline constexpr Knob kUnrollPeelLimit = {
    .name = "unroll.peel-limit",
    .transform = "unroll",
    .description = "the most iterations that LLVM peels of its own accord",
    .when_less = "does not split the first turns off its loops",
    .when_more = "may split more of the first turns off its loops",
    .turning_point = 7,
    .max = 16,
    .trial_values = {0, 16},
    .promise = 0.15,
    .llvm_option = "unroll-peel-max-count",
    .acts_early = true};

inline constexpr Knob kInlineExtraThreshold = {
    .name = "inline.extra-threshold",
    .transform = "inline",
    .description = "added to the threshold for a function's calls; a site is one callee",
    .when_less = "calls functions that LLVM would inline",
    .when_more = "inlines larger functions than LLVM would",
    .turning_point = 0,
    .scope = Scope::kSite,
    .min = -1000,
    .max = 10000,
    .trial_values = {500, 3000, -200},
    .promise = 0.45,
    .tti = true,
    .moves_time = true,
    .yields_to = {"inline-threshold"},
    .acts_early = true};

inline constexpr Knob kInlineHotThreshold = {
    .name = "inline.hot-threshold",
    .transform = "inline",
    .description = "the threshold for a function's calls that the profile shows to be hot",
    .when_less = "inlines only the smaller of the functions that it calls often",
    .when_more = "inlines even large functions that it calls often",
    .turning_point = 3000,
    .max = 30000,
    .trial_values = {10000, 250, 1000},
    .promise = 0.6,
    .tti = true,
    .moves_time = true,
    .yields_to = {"inline-threshold", "hot-callsite-threshold"},
    .acts_early = true,
    .needs_profile = true};
inline constexpr Knob kInlineRareThreshold = {
    .name = "inline.rare-threshold",
    .transform = "inline",
    .description = "the threshold for a function's calls that hardly ever ran",
    .when_more = "inlines only small functions on its rare paths",
    .turning_point = 0,
    .max = 1000,
    .trial_values = {45},
    .promise = 0.4,
    .tti = true,
    .moves_time = true,
    .yields_to = {"inline-threshold", "inline-cold-callsite-threshold"},
    .acts_early = true,
    .needs_profile = true};
inline constexpr Knob kInlineMostLocals = {
    .name = "inline.most-locals",
    .transform = "inline",
    .description = "the most bytes of local variables that a callee may bring into a function",
    .when_more = "calls functions with local arrays instead of inlining them",
    .turning_point = 0,
    .max = 1024,
    .trial_values = {0},
    .promise = 0.05,
    .tti = true,
    .moves_time = true,
    .acts_early = true};
inline constexpr Knob kInlineLastCallBonus = {
    .name = "inline.last-call-bonus",
    .transform = "inline",
    .description = "bonus for the only call of a static function",
    .when_less = "does not inline a large static function just because it has one call",
    .turning_point = 15000,
    .max = 100000,
    .trial_values = {0, 15000},
    .promise = 0.15,
    .tti = true,
    .moves_time = true,
    .acts_early = true};

inline constexpr Knob kInlineVectorBonus = {
    .name = "inline.vector-bonus",
    .transform = "inline",
    .description = "percentage added to the threshold for a callee rich in vector code",
    .when_less = "does not favour inlining functions with vector code",
    .when_more = "inlines larger functions with vector code",
    .turning_point = 150,
    .max = 2000,
    .trial_values = {600, 0},
    .promise = 0.1,
    .tti = true,
    .moves_time = true,
    .acts_early = true};

inline constexpr Knob kSelectForm = {
    .name = "select.form",
    .transform = "select",
    .description =
        "0 is a conditional move, 1 a branch that is mostly taken, 2 one that mostly is not",
    .when_less = "chooses a value with a conditional move instead of a branch",
    .when_more =
        "chooses a value with a branch, which the CPU predicts, instead of a conditional move",
    .turning_point = 1,
    .scope = Scope::kSite,
    .max = 2,
    .trial_values = {0, 2, 1},
    .promise = 0.55,
    .yields_to = {"x86-cmov-converter", "x86-cmov-converter-force-all"}};

inline constexpr Knob kSelectSpeculation = {
    .name = "select.speculation",
    .transform = "select",
    .description = "the cost of the work that may be done in vain to remove a branch",
    .when_less = "keeps short ifs as branches",
    .when_more = "computes both arms of an if, so that it needs no branch",
    .turning_point = 2,
    .max = 64,
    .trial_values = {12, 0, 32},
    .promise = 0.3,
    .llvm_option = "phi-node-folding-threshold",
    .yields_to = {"two-entry-phi-node-folding-threshold"},
    .acts_early = true,
    .acts_from_start = true};

inline constexpr Knob kNestPolly = {
    .name = "nest.polly",
    .transform = "loop-nest",
    .description = "0 is off, 1 has Polly reschedule a nest, more also tiles it to that size",
    .when_more = "reorders nested loops so that they use the cache better",
    .turning_point = 1,
    .scope = Scope::kSite,
    .max = 512,
    .trial_values = {32, 1, 96},
    .promise = 0.85,
    .yields_to = {"polly", "polly-tiling", "polly-default-tile-size"}};

inline constexpr Knob kNestInterchange = {
    .name = "nest.interchange",
    .transform = "loop-nest",
    .description =
        "1 interchanges a nest's loops where LLVM expects a gain, 2 wherever it is legal",
    .when_more = "swaps an inner and an outer loop, so that it walks memory in order",
    .turning_point = 1,
    .scope = Scope::kSite,
    .max = 2,
    .trial_values = {1, 2},
    .promise = 0.8,
    .yields_to = {"enable-loopinterchange", "loop-interchange-profitabilities"}};

inline constexpr Knob kNestUnrollAndJam = {
    .name = "nest.unroll-and-jam",
    .transform = "loop-nest",
    .description = "iterations of an outer loop that share one inner loop",
    .when_more = "does {} turns of an outer loop in one pass of the inner loop",
    .turning_point = 2,
    .scope = Scope::kSite,
    .min = 1,
    .max = 8,
    .trial_values = {4, 2},
    .promise = 0.3,
    .yields_to = {"enable-unroll-and-jam"}};

inline constexpr Knob kNestDistribute = {
    .name = "nest.distribute",
    .transform = "loop-nest",
    .description = "1 splits loops so that a part of them can be vectorized",
    .when_more = "splits a loop in two, so that one part can use vectors",
    .turning_point = 1,
    .trial_values = {1, 0},
    .promise = 0.3,
    .llvm_option = "enable-loop-distribute"};

inline constexpr Knob kFortranInlineIntrinsics = {
    .name = "fortran.inline-intrinsics",
    .transform = "fortran-reductions",
    .description = "1 expands array intrinsics in place, 0 has some call the runtime",
    .when_less = "calls Fortran's run-time library for some array intrinsics",
    .turning_point = 1,
    .scope = Scope::kFile,
    .trial_values = {0, 1},
    .promise = 0.1,
    .compiler_option = "-use-hlfir-intrinsic-ops",
    .compiler_option_prefix = "-mmlir",
    .changes_strict_fp = true};

inline constexpr Knob kFortranMatmulElemental = {
    .name = "fortran.matmul-elemental",
    .transform = "fortran-reductions",
    .description = "1 computes an inline matmul element by element, 0 column by column",
    .when_more = "computes matmul element by element",
    .turning_point = 1,
    .scope = Scope::kFile,
    .trial_values = {1, 0},
    .promise = 0.4,
    .compiler_option = "-flang-inline-matmul-as-elemental",
    .compiler_option_prefix = "-mmlir"};

/// A job's own plans set it for a whole file, to a CountsChoice.
inline constexpr Knob kProfileCounts = {
    .name = "profile.counts",
    .description = "holds how often a function's calls and branches ran",
    .when_more = "is compiled with counts of how often its calls and branches ran",
    .turning_point = 0,
    .min = 1,
    .max = 2,
    .acts_early = true};
inline constexpr Knob kProfileEnable = {
    .name = "profile.enable",
    .description = "0 compiles a function without its counts, or those of what it inlines",
    .when_less = "is compiled without its profile",
    .turning_point = 1,
    .trial_values = {0, 1},
    .promise = 0.5,
    .moves_time = true,
    .acts_early = true,
    .acts_from_start = true,
    .needs_profile = true};
inline constexpr Knob kProfileAfterInlining = {
    .name = "profile.after-inlining",
    .description = "0 drops a function's counts once inlining has ended",
    .when_less = "uses its profile only to decide what to inline",
    .turning_point = 1,
    .trial_values = {0, 1},
    .promise = 0.8,
    .needs_profile = true};
inline constexpr Knob kProfilePromotion = {
    .name = "profile.promotion",
    .description =
        "the percentage of an indirect call's remaining calls that earns a callee a "
        "direct one; 101 is none",
    .when_less = "calls the usual targets of a function pointer directly",
    .when_more = "always calls through its function pointers",
    .turning_point = 101,
    .max = 101,
    .trial_values = {5, 101},
    .promise = 0.5,
    .moves_time = true,
    .acts_early = true,
    .acts_from_start = true,
    .needs_profile = true};
inline constexpr Knob kProfileSizes = {
    .name = "profile.sizes",
    .description = "0 gives the commonest sizes of a memcpy, memset or memcmp no code of their own",
    .when_less = "has no special code for the usual sizes of memcpy, memset or memcmp",
    .turning_point = 1,
    .trial_values = {0, 1},
    .promise = 0.3,
    .needs_profile = true};

inline constexpr Knob kRustWholeProgram = {
    .name = "rust.whole-program",
    .description = "a Rust program's crates are optimized together, as under any other setting",
    .when_more = "is optimized together with all of its crates",
    .scope = Scope::kFile,
    .trial_values = {1, 0},
    .moves_time = true,
    .keeps_operations = true};

inline constexpr Knob kModelEnable = {.name = "model.enable",
                                      .description = "0 keeps the target's calibrated model out",
                                      .when_less = "is compiled without the calibrated cost model",
                                      .turning_point = 1,
                                      .trial_values = {0, 1},
                                      .promise = 0.5,
                                      .tti = true,
                                      .keeps_operations = true};

}  // namespace truecost::knob
