/** The interfaces of stages and targets. The engine owns the threads, retries and commit timing around them. */
@NullMarked
package io.headrace.engine.flow;

import org.jspecify.annotations.NullMarked;
