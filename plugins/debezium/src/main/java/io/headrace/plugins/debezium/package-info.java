/** The {@code debezium} source's settings, and the loading of a connector. No class here may use one of Debezium's. */
@NullMarked
package io.headrace.plugins.debezium;

import org.jspecify.annotations.NullMarked;
