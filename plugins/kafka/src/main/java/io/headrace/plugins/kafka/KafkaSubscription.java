package io.headrace.plugins.kafka;

import io.headrace.engine.Names;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which topics to read, and how. The keys are the same for a source and a cluster flow. */
public record KafkaSubscription(
        @Setting(doc = "") Brokers brokers,
        @Setting(doc = "The topics to read.") List<String> topics,

        @Setting(doc = "A regular expression for the topics' whole names, instead.", optional = true) @Nullable
        Pattern pattern,

        @Setting(doc = "What messages hold. Left out, it is json, or with a registry avro.", optional = true) @Nullable
        Format format,

        @Setting(doc = "The schema registry, for Avro in its wire format.", optional = true) @Nullable
        Registry registry,

        @Setting(
                doc = "Whether records get the fields hdr__kafka_topic, _partition, _offset, _key and _headers.",
                fallback = "false")
        boolean landingColumns,

        @Setting(
                doc = "Whether other senders' message headers may set attributes that Headrace acts on.",
                fallback = "false")
        boolean trustHeaders,

        @Setting(doc = "") ReadOptions reading)
        implements Inlined {
    private static final Pattern TOPIC = Pattern.compile("(?!\\.\\.?$)[-\\w.]{1,249}");

    public KafkaSubscription {
        if (topics.isEmpty() == (pattern == null)) {
            throw new IllegalArgumentException("it needs either topics or pattern. Set one of them.");
        }
        topics.forEach(KafkaSubscription::requireTopic);
        if (registry != null && format != null && !format.is("avro")) {
            throw new IllegalArgumentException("a registry is for format: avro. Remove one of the two.");
        }
    }

    public static String requireTopic(String name) {
        if (!TOPIC.matcher(name).matches()) {
            throw new IllegalArgumentException(Names.quote(name)
                    + " is not a topic's name. Use 1 to 249 letters, digits, dots, underscores or hyphens.");
        }
        return name;
    }

    public boolean covers(String topic) {
        return pattern == null ? topics.contains(topic) : pattern.matcher(topic).matches();
    }
}
