#import "PrecastObjC.h"

/// On a failure, both set `*error` if there is one, and return NO.
BOOL precastCheck(precast_status status, const precast_error *detail,
                  NSError **error);
BOOL precastFail(precast_status status, NSString *message, NSError **error);

@interface PrecastValue (Binding)
- (BOOL)bindToSession:(precast_session *)session
               method:(size_t)method
                input:(size_t)input
                error:(NSError **)error;
@end
