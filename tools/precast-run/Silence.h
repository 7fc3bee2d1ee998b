#ifndef PRECAST_TOOLS_PRECAST_RUN_SILENCE_H
#define PRECAST_TOOLS_PRECAST_RUN_SILENCE_H

namespace precast::run {

/// Discards standard output and error while it lives. Qualcomm's libraries
/// print there, and have no option not to.
class Silence {
public:
  explicit Silence(bool isNeeded);
  Silence(const Silence &) = delete;
  Silence &operator=(const Silence &) = delete;
  ~Silence();

  /// Where standard error went before.
  int getErrorDescriptor() const;

private:
  int savedOutput = -1;
  int savedError = -1;
};

} // namespace precast::run

#endif // PRECAST_TOOLS_PRECAST_RUN_SILENCE_H
