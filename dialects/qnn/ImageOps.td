#ifndef PRECAST_DIALECTS_QNN_IMAGEOPS_TD
#define PRECAST_DIALECTS_QNN_IMAGEOPS_TD

include "dialects/qnn/QnnAttrs.td"

// These change the height and the width of [batch, height, width, channels].
class Qnn_ImageOp<string mnemonic, string what, dag parameters>
    : Qnn_NodeOp<mnemonic, what, [Qnn_SharedEncoding]> {
  let arguments = !con((ins Qnn_OfRank<4, Qnn_Activation>:$input), parameters);
  let results = (outs Qnn_OfRank<4, Qnn_Activation>:$result);
  let hasVerifier = 1;
}

class Qnn_ResizeOp<string name, string what>
    : Qnn_ImageOp<"Resize" # name, "Samples an image " # what,
                  (ins BoolAttr:$align_corners, BoolAttr:$half_pixel_centers)>;

def Qnn_ResizeBilinearOp : Qnn_ResizeOp<"Bilinear", "between four pixels">;
def Qnn_ResizeNearestNeighborOp
    : Qnn_ResizeOp<"NearestNeighbor", "at the nearest pixel">;

defvar Qnn_DepthParameters =
    (ins Qnn_SpatialAttr:$block_size, Qnn_DepthModeAttr:$mode);

def Qnn_DepthToSpaceOp : Qnn_ImageOp<"DepthToSpace",
    "Spreads each pixel's channels over a block", Qnn_DepthParameters>;
def Qnn_SpaceToDepthOp : Qnn_ImageOp<"SpaceToDepth",
    "Gathers each block into one pixel's channels", Qnn_DepthParameters>;

#endif // PRECAST_DIALECTS_QNN_IMAGEOPS_TD
