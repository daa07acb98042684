/** The interfaces of a source that fetches its own records, and of the inlet through which it stores them. */
@NullMarked
package io.headrace.engine.source;

import org.jspecify.annotations.NullMarked;
