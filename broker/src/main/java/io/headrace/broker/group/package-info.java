/** Coordinates the members of consumer groups by Kafka's classic protocol. Membership is kept in memory only, so members rejoin after a restart. */
@NullMarked
package io.headrace.broker.group;

import org.jspecify.annotations.NullMarked;
