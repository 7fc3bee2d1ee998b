#ifndef PRECAST_DIALECTS_GRAPH_GRAPHINTERFACES_TD
#define PRECAST_DIALECTS_GRAPH_GRAPHINTERFACES_TD

include "mlir/IR/Interfaces.td"

def Graph_KernelOpInterface : OpInterface<"KernelOp"> {
  let cppNamespace = "::mlir::precast::graph";
  let description = [{
    An op that is one call of a portable kernel over its operands and result.
    That kernel verifies it, folds it, and runs it if no backend does.
  }];
  let methods = [
    InterfaceMethod<"The kernel's name and attributes.",
                    "::mlir::precast::graph::KernelSpec", "getKernel">,
  ];
  let verify = "return ::mlir::precast::graph::detail::verifyKernelOp($_op);";
}

#endif // PRECAST_DIALECTS_GRAPH_GRAPHINTERFACES_TD
