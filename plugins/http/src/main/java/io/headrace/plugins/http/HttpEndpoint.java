package io.headrace.plugins.http;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.config.StandIn;
import io.headrace.kit.expression.Expression;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Whom to call and how. The keys are the same for the source, the stage and the target. */
public record HttpEndpoint(
        @Setting(doc = "Where to send. What a record puts into it is percent-encoded.") @StandIn(before = "https://")
        Expression url,

        @Setting(doc = "The method. Left out, it is GET, but POST for a target or with a body.", optional = true)
        @Nullable
        Method method,

        @Setting(doc = "Request headers. One whose value is null is left out.")
        Map<String, Expression> headers,

        @Setting(doc = "The user, for basic authentication.", optional = true) @Nullable
        String user,

        @Setting(doc = "That user's password.", optional = true) @Nullable
        Secret password,

        @Setting(
                doc =
                        "Hosts that records, links and redirects may lead to, besides the url's own: name, name:port or *.domain.")
        List<String> allowHosts,

        @Setting(doc = "A PEM file of authorities to trust instead of the system's.", optional = true) @Nullable
        Path ca,

        @Setting(doc = "The longest that a request and its answer may take.", fallback = "30s", min = "1ms")
        Duration timeout)
        implements Inlined {
    /** A request's method. */
    public enum Method {
        GET,
        HEAD,
        POST,
        PUT,
        PATCH,
        DELETE
    }

    public HttpEndpoint {
        Hosts.of(new UrlTemplate(url), allowHosts);
        for (String name : headers.keySet()) {
            try {
                HttpRequest.newBuilder().header(name, "");
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(
                        Names.quote(name) + " is not a header that can be set. Remove it from headers.", e);
            }
        }
        if (password != null && user == null) {
            throw new IllegalArgumentException(
                    "password needs a user. Set one, or send a token as headers: {Authorization: \"Bearer ...\"}.");
        }
    }

    Method methodFor(boolean hasBody) {
        return requireNonNullElse(method, hasBody ? Method.POST : Method.GET);
    }
}
