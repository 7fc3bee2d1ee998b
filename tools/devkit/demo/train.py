"""Trains the demo's network and rewrites its ONNX file. Run it with `tools/dev train-demo`."""

import onnx
import onnxscript.optimizer
import torch
from torch import nn

from devkit import onnx_runtime
from devkit.demo import fashion_mnist, model_file
from devkit.demo.network import build_network

SEED = 0
EPOCHS = 5
BATCH_SIZE = 100
PEAK_LEARNING_RATE = 8e-3
WEIGHT_DECAY = 0.05


def train(split: fashion_mnist.Split) -> nn.Module:
    torch.manual_seed(SEED)
    # The order of a parallel sum depends on the core count, and the weights would too.
    torch.set_num_threads(1)
    images, labels = torch.from_numpy(split.images), torch.from_numpy(split.labels)
    network = build_network()
    # PyTorch's CPU convolutions are fastest channels-last.
    network.to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, PEAK_LEARNING_RATE, epochs=EPOCHS, steps_per_epoch=len(images) // BATCH_SIZE
    )
    for epoch in range(1, EPOCHS + 1):
        losses = []
        for batch in torch.randperm(len(images)).split(BATCH_SIZE):
            loss = nn.functional.cross_entropy(network(images[batch]), labels[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch} of {EPOCHS}: loss {sum(losses) / len(losses):.4f}", flush=True)
    network.to(memory_format=torch.contiguous_format)
    return network.eval()


def export(network: nn.Module) -> None:
    program = torch.onnx.export(
        network,
        (torch.zeros(1, *fashion_mnist.IMAGE_SHAPE),),
        input_names=[model_file.INPUT_NAME],
        output_names=[model_file.OUTPUT_NAME],
        # The exporter's optimizer would fold the batch norms, which the demo leaves to Precast.
        optimize=False,
        verbose=False,
    )
    onnxscript.optimizer.fold_constants(program.model)
    onnxscript.optimizer.remove_unused_nodes(program.model)
    model = program.model_proto
    _remove_metadata(model.graph)
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, model_file.PATH)


def _remove_metadata(graph: onnx.GraphProto) -> None:
    """The exporter records stack traces, with the paths of the machine that it ran on."""
    del graph.value_info[:]
    graph.ClearField("metadata_props")
    for part in (*graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")


def main() -> None:
    export(train(fashion_mnist.load("train")))
    test_set = fashion_mnist.load("test")
    samples = [{model_file.INPUT_NAME: image[None]} for image in test_set.images]
    logits = onnx_runtime.run_each(model_file.PATH, samples)[model_file.OUTPUT_NAME]
    print(f"{model_file.PATH}: {test_set.percent_correct(logits):.2f}% of the test set correct")


if __name__ == "__main__":
    main()
