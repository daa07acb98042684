/** Reads log lines into fields: by a pattern, as access logs, as logfmt, or as CEF. */
@NullMarked
package io.headrace.plugins.formats.logs;

import org.jspecify.annotations.NullMarked;
