/**
 * A source and a target for message brokers. A connector supplies only its client's calls, as a
 * {@link io.headrace.kit.queue.QueueSubscription} or an {@link io.headrace.kit.queue.Outlet}.
 */
@NullMarked
package io.headrace.kit.queue;

import org.jspecify.annotations.NullMarked;
