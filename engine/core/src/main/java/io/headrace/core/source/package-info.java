/** Runs the sources that fetch their own records, and counts what all sources refuse. */
@NullMarked
package io.headrace.core.source;

import org.jspecify.annotations.NullMarked;
