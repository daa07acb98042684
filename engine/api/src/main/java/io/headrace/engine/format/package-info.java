/** The interfaces of formats, which turn bytes into records and back, and of envelopes, which turn messages into changes. */
@NullMarked
package io.headrace.engine.format;

import org.jspecify.annotations.NullMarked;
