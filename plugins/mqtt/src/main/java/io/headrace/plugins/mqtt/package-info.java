/** The MQTT source, on HiveMQ's client. */
@NullMarked
package io.headrace.plugins.mqtt;

import org.jspecify.annotations.NullMarked;
