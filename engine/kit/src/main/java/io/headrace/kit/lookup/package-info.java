/** What a plugin needs to offer its system as a backend of the {@code lookup} stage. */
@NullMarked
package io.headrace.kit.lookup;

import org.jspecify.annotations.NullMarked;
