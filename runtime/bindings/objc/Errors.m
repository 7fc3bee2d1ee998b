#import "Internal.h"

NSString *const PrecastErrorDomain = @"PrecastErrorDomain";

BOOL precastFail(precast_status status, NSString *message, NSError **error) {
  if (error) {
    NSDictionary *info =
        [NSDictionary dictionaryWithObject:message
                                    forKey:NSLocalizedDescriptionKey];
    *error = [NSError errorWithDomain:PrecastErrorDomain
                                 code:status
                             userInfo:info];
  }
  return NO;
}

BOOL precastCheck(precast_status status, const precast_error *detail,
                  NSError **error) {
  if (status == PRECAST_OK)
    return YES;
  // A message quotes names from files, which need not be UTF-8.
  NSString *message = [NSString stringWithUTF8String:detail->message];
  if (!message)
    message = [NSString stringWithCString:detail->message
                                 encoding:NSISOLatin1StringEncoding];
  return precastFail(status, message, error);
}
