package io.headrace.plugins.kafka;

import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.StandIn;
import org.jspecify.annotations.Nullable;

/** Where a schema registry is. */
public record Registry(
        @Setting(doc = "The registry's URL.") @StandIn(before = "https://")
        String url,

        @Setting(doc = "The user, for basic authentication.", optional = true) @Nullable
        String user,

        @Setting(doc = "That user's password.", optional = true) @Nullable
        Secret password) {
    public Registry {
        if (!url.matches("https?://[-\\w.:\\[\\]]+(/[-\\w./~]*)?")) {
            throw new IllegalArgumentException(
                    "url is not a plain http or https URL. Write it like https://host:8081, with credentials in user and password.");
        }
    }
}
