/**
 * The admin listener: probes, metrics, status and replay over HTTP. It has its own event loop, so a busy reader
 * never delays an acknowledgement.
 */
@NullMarked
package io.headrace.server.admin;

import org.jspecify.annotations.NullMarked;
