/** Reads Couchbase documents for the {@code lookup} stage. No class of the SDK leaves this package. */
@NullMarked
package io.headrace.plugins.couchbase;

import org.jspecify.annotations.NullMarked;
