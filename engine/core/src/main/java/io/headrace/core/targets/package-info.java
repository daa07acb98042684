/** The targets that are part of the engine, because they write to its journal or answer its listeners' senders. */
@NullMarked
package io.headrace.core.targets;

import org.jspecify.annotations.NullMarked;
