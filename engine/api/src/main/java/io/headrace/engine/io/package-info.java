/** What a plugin stores: durable file operations, and small versioned JSON documents. */
@NullMarked
package io.headrace.engine.io;

import org.jspecify.annotations.NullMarked;
