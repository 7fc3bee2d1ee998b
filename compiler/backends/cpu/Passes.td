include "mlir/Pass/PassBase.td"

def SplitBatchPass : Pass<"cpu-split-batch", "ModuleOp"> {
  let summary = "Takes a batch through its large layers a few samples at a time";
  let description = [{
    A layer's result is then still in cache for the next, and the arena is
    smaller. Layers that are mostly weights keep the whole batch.

    ```mlir
    %0 = graph.conv %x, %w
    %y = graph.max_pool %0
    ```
    becomes
    ```mlir
    %x0 = graph.slice %x   %a0 = graph.conv %x0, %w   %y0 = graph.max_pool %a0
    %x1 = graph.slice %x   %a1 = graph.conv %x1, %w   %y1 = graph.max_pool %a1
    %y = graph.concat %y0, %y1 {axis = 0}
    ```
  }];
  let options = [
    Option<"cacheBytes", "cache-bytes", "int64_t", "2 << 20",
           "How much of the last cache a layer's activations may take">,
  ];
}

def FusePass : Pass<"cpu-fuse", "ModuleOp"> {
  let summary = "Divides the cpu partitions into fusions, one for each kernel";
  let description = [{
    A fusion is at most one op with loops of its own, and pointwise ops of
    the same shape that use it. A concatenation also takes the ops that
    requantize its inputs. Only the last value reaches memory.

    ```mlir
    %y = graph.partition "cpu" {
      %0 = graph.conv %x, %w
      %1 = graph.add %0, %x
      %2 = graph.clamp %1
    }
    ```
    becomes
    ```mlir
    %y = graph.fusion { graph.conv ...  graph.add ...  graph.clamp ... }
    ```
  }];
}

def ChainRowsPass : Pass<"cpu-chain-rows", "ModuleOp"> {
  let summary = "Lets a depthwise convolution compute its input a row at a time";
  let description = [{
    A large result of a convolution then never reaches memory.

    ```mlir
    %0 = graph.fusion { graph.conv %x, %w  graph.clamp ... }
    %y = graph.fusion { graph.conv %0, %depthwise }
    ```
    becomes
    ```mlir
    %y = graph.fusion {
      %0 = graph.fusion { graph.conv %x, %w  graph.clamp ... }
      graph.conv %0, %depthwise
    }
    ```
  }];
  let options = [
    Option<"cacheBytes", "cache-bytes", "int64_t", "384 << 10",
           "How much of a core's own cache the rows and weights may take">,
  ];
}

def GenerateKernelsPass : Pass<"cpu-generate-kernels", "ModuleOp"> {
  let summary = "Writes a vector function for each fusion, and packs weights";
  let description = [{
    A function takes flat input and output buffers, a range of work items, and
    scratch memory. Fusions that differ only in their weights and scales share
    one.

    ```mlir
    %y = graph.fusion { graph.tanh %x }
    ```
    becomes
    ```mlir
    module @cpu {
      func.func @kernel0(%x: memref<16xf32>, %y: memref<16xf32>, %begin: index,
                         %end: index, %scratch: memref<0xi8>) { ... }
    }
    %y = graph.dispatch @cpu[0](%x)
    ```
  }];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "math::MathDialect",
    "memref::MemRefDialect", "scf::SCFDialect", "vector::VectorDialect",
  ];
}

def ExportKernelsPass : Pass<"cpu-export-kernels", "ModuleOp"> {
  let summary = "Gives each kernel of a module the runtime's calling convention";
  let description = [{
    ```mlir
    llvm.func @kernel0(%x: ptr, %y: ptr, %begin: i64, %end: i64, %scratch: ptr)
    ```
    becomes an internal function, inlined into
    ```mlir
    llvm.func @kernel0(%buffers: ptr, %scalars: ptr, %begin: i64, %end: i64,
                       %scratch: ptr) -> i32
    ```
  }];
}

def LinkPass : Pass<"cpu-link", "ModuleOp"> {
  let summary = "Compiles and links the kernels into a delegate's blob";
  let description = [{
    ```mlir
    module @cpu { llvm.func @kernel0(...) }
    ```
    becomes
    ```mlir
    program.delegate @cpu "cpu" dense<...>
    ```
  }];
  let dependentDialects = ["program::ProgramDialect"];
}
