package io.headrace.server.config;

import java.util.List;

/** Everything that is wrong with a config, one problem a line. */
public final class ConfigException extends RuntimeException {
    ConfigException(List<String> problems) {
        super(String.join("\n", problems), null, false, false);
    }
}
