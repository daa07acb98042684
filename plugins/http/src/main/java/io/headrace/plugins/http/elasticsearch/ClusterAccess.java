package io.headrace.plugins.http.elasticsearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.remote.ServerUrl;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a cluster is, and how to log in to it. */
public record ClusterAccess(
        @Setting(
                doc =
                        "One or more nodes of the cluster, such as https://search:9200. When one fails, the next is used.")
        List<ServerUrl> url,

        @Setting(doc = "The user, for basic authentication.", optional = true) @Nullable
        String user,

        @Setting(doc = "That user's password.", optional = true) @Nullable
        Secret password,

        @Setting(doc = "An API key in place of a user, either encoded or as id:key.", optional = true) @Nullable
        Secret apiKey,

        @Setting(doc = "A PEM file of authorities to trust instead of the system's.", optional = true) @Nullable
        Path ca,

        @Setting(doc = "The longest that a request and its answer may take.", fallback = "90s", min = "1ms")
        Duration timeout)
        implements Inlined {
    public ClusterAccess {
        if (url.isEmpty()) {
            throw new IllegalArgumentException("url is required. Add it, like url: http://localhost:9200.");
        }
        for (ServerUrl node : url) {
            node.requireScheme("url", "http", "https");
            if (node.uri().getHost() == null || node.uri().getFragment() != null) {
                throw new IllegalArgumentException(
                        "url: " + node + " has no valid host and port. Write it like https://search:9200.");
            }
        }
        if (password != null && user == null) {
            throw new IllegalArgumentException("password needs a user. Set one.");
        }
        if (apiKey != null && user != null) {
            throw new IllegalArgumentException("user and apiKey are two ways to log in. Remove one of them.");
        }
        if (apiKey != null && !apiKey.reveal().strip().matches("\\p{Graph}+")) {
            throw new IllegalArgumentException(
                    "apiKey is empty, or has spaces or characters that are not ASCII. Give the encoded key alone, or id:key.");
        }
    }

    /** The value of the {@code Authorization} header. */
    Optional<String> authorization() {
        if (apiKey == null) {
            return Optional.ofNullable(user).map(name -> Remote.basicLogin(name, password));
        }
        String key = apiKey.reveal().strip();
        return Optional.of(
                "ApiKey " + (key.contains(":") ? Base64.getEncoder().encodeToString(key.getBytes(UTF_8)) : key));
    }
}
