package io.headrace.plugins.salesforce;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.queue.FirstStart;
import io.headrace.kit.remote.ServerUrl;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code salesforce-cdc} source. */
public final class CdcSourceType extends Described<CdcSourceType.Config> implements PollingType<CdcSourceType.Config> {
    /** What to do once Salesforce no longer has the events after the stored replay id. */
    public enum OnExpired {
        STOP,
        EARLIEST
    }

    /** The config of a {@code salesforce-cdc} source. */
    public record Config(
            @Setting(doc = "") Org org,

            @Setting(
                    doc =
                            "The Pub/Sub API, usually https://api.pubsub.salesforce.com:7443. It gets the access token, so it has no default.")
            ServerUrl pubsubUrl,

            @Setting(
                    doc = "The channel, such as /data/AccountChangeEvent or /data/Sales__chn.",
                    fallback = "/data/ChangeEvents")
            String topic,

            @Setting(
                    doc = "Where the first start begins among the events that Salesforce retains.",
                    fallback = "earliest")
            FirstStart start,

            @Setting(
                    doc =
                            "If the stored replay id has expired: whether to stop, or to go on with the oldest event that Salesforce retains.",
                    fallback = "stop")
            OnExpired onExpired,

            @Setting(
                    doc = "Salesforce marks no end of its events, so run --once ends after this long without one.",
                    fallback = "10s",
                    min = "100ms")
            Duration quietFor,

            @Setting(doc = OrgSource.FIELD_ATTRIBUTES_DOC, fallback = "true")
            boolean fieldAttributes,

            @Setting(doc = OrgSource.STREAM_DOC, optional = true) @Nullable
            String stream) {
        public Config {
            Org.requireEncrypted("pubsubUrl", pubsubUrl);
            if (!topic.matches("/data/\\w+")) {
                throw new IllegalArgumentException("topic: " + Names.quote(topic)
                        + " is not a channel of change events. Write it like /data/AccountChangeEvent.");
            }
            Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
        }
    }

    public CdcSourceType() {
        super(
                "salesforce-cdc",
                Config.class,
                "Reads Salesforce's change events through the Pub/Sub API, as change records. Exactly once.");
    }

    @Override
    public void verify(Config config) {
        config.org().verifyFiles();
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        RestApi rest = new RestApi(config.org(), 100);
        rest.getJson("/", "Check apiVersion.");
        try (PubSubApi api = new PubSubApi(config, rest.session())) {
            api.requireTopic();
        }
        return Optional.of("logged in to the org %s, and may subscribe to %s%s"
                .formatted(rest.session().orgId(), config.topic(), rest.usage()));
    }

    @Override
    public Source create(Config config, Inlet inlet) throws IOException {
        return new ChangeSource(config, new RestApi(config.org(), 100), inlet);
    }
}
