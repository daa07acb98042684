/** Reads and writes records in any format, and holds the helpers that formats share. */
@NullMarked
package io.headrace.kit.format;

import org.jspecify.annotations.NullMarked;
