/** What the plugins that reach outside systems share: addresses, trusted certificates, and words for failures. */
@NullMarked
package io.headrace.kit.remote;

import org.jspecify.annotations.NullMarked;
