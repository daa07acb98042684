/** Starts and stops a server's parts in the right order. */
@NullMarked
package io.headrace.server;

import org.jspecify.annotations.NullMarked;
