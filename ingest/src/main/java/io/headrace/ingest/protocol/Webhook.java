package io.headrace.ingest.protocol;

import io.headrace.engine.Names;
import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.format.Format;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A path of the user's choosing, and how its sender proves itself. */
public record Webhook(
        @Setting(doc = "The stream to write to.") String stream,

        @Setting(doc = "What the body holds. Left out, its Content-Type says.", optional = true) @Nullable
        Format format,

        @Setting(doc = "Whose form of HMAC-SHA256 signs the body. A signed request needs no token.", optional = true)
        @Nullable
        Signature signature,

        @Setting(doc = "The signing secret, or during a change both of them.")
        List<Secret> secret,

        @Setting(
                doc = "An expression over the request's first record. A repeat of its value stores nothing.",
                optional = true)
        @Nullable
        Expression idempotencyKey,

        @Setting(doc = ApplicationIds.IDS_DOC) List<Secret> applicationIds,

        @Setting(doc = ApplicationIds.IN_QUERY_DOC, fallback = "false")
        boolean applicationIdInQuery) {
    public Webhook {
        Names.requireWritableStream(stream);
        if ((signature == null) != secret.isEmpty()) {
            throw new IllegalArgumentException("signature and secret go together. Set both, or neither.");
        }
        ApplicationIds.requireNoneBlank(secret);
        ApplicationIds.requireNoneBlank(applicationIds);
    }
}
