package io.headrace.importer.mappings;

import static java.util.Objects.requireNonNullElse;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The Kafka origins and destination. */
final class KafkaMappings {
    private KafkaMappings() {}

    static void source(Options options, Draft draft) {
        Step step = draft.addSource("kafka")
                .put("brokers", options.text("metadataBrokerList|brokerURI"))
                .put(
                        "topics",
                        options.list("topicList|topic").stream()
                                .map(draft::constant)
                                .toList());
        Map<String, String> properties = options.pairs("kafkaConsumerConfigs|kafkaOptions", draft::constant);
        String reset = requireNonNullElse(properties.remove("auto.offset.reset"), "");
        String fallback = reset.matches("latest|largest") ? "LATEST" : "EARLIEST";
        step.put(
                        "start",
                        options.choice(
                                "kafkaAutoOffsetReset", fallback, Map.of("EARLIEST", "earliest", "LATEST", "latest")))
                .put("properties", properties);
        options.choice("keyCaptureMode", "NONE", Map.of("NONE", true, "RECORD_HEADER", true));
        options.skip("consumerGroup|keyCaptureField|valueDeserializer|overrideConfigurations");
        options.choice("keyCaptureAttribute", "kafkaMessageKey", Map.of("kafkaMessageKey", true));
        draft.note(
                "The source keeps its offsets in the journal and joins no consumer group, so it does not resume where the group stopped.");
        ReadFormats.carry(options, draft, step);
    }

    static void target(Options options, Draft draft) {
        Step step = draft.addTarget("kafka")
                .put("brokers", options.text("metadataBrokerList"))
                .put(
                        "topic",
                        options.expression(options.flag("runtimeTopicResolution", false) ? "topicExpression" : "topic"))
                .put("properties", options.pairs("kafkaProducerConfigs", draft::constant));
        options.choice("topicWhiteList", "*", Map.of("*", true));
        String key = options.expression("stringMessageKey");
        switch (options.choice("partitionStrategy", "ROUND_ROBIN")) {
            case "DEFAULT" -> key = options.expression("partition");
            case "EXPRESSION" ->
                draft.undecided(
                        "The target cannot be given a partition's number. Set 'key', and Kafka chooses the partition by it.");
            default ->
                draft.note(
                        "Records without a key all go to one partition, which keeps their order. Set 'key' to spread them.");
        }
        step.put("key", "${record:attribute('kafkaMessageKey')}".equals(key) ? null : key);
        options.skip("topic|topicExpression|partition|avroMessageKey|overrideConfigurations");
        String format = options.choice("dataFormat", "JSON");
        format = draft.stage().className().startsWith("ToError") ? "SDC_JSON" : format;
        boolean isConfluent = options.choice("valueSerializer", "DEFAULT").equals("CONFLUENT");
        WriteFormats.toMessages(
                format,
                options,
                draft,
                step,
                Map.of("JSON", "json", "TEXT", "text", "SDC_JSON", "sdc", "AVRO", "avro"));
        if (format.equals("AVRO")) {
            registry(options, draft, step);
            ReadFormats.skipOthers("", options);
            draft.undecided(
                    (isConfluent ? "" : "The target writes Avro only in a schema registry's wire format. ")
                            + "The target takes each record's schema from its attribute avroSchema. Set that attribute, as a schema-generator stage does.");
        }
    }

    static void registry(Options options, Draft draft, Step step) {
        List<String> urls = new ArrayList<>(options.list("schemaRegistryUrls"));
        urls.addAll(options.list("schemaRegistryUrlsForRegistration"));
        if (!step.isOfType("kafka")) {
            draft.undecided(
                    "Only Kafka's source and target read a schema registry. Put the schema's text in 'schema'.");
        } else if (!urls.isEmpty()) {
            Map<String, String> registry = new LinkedHashMap<>(Map.of("url", draft.constant(urls.get(0))));
            registry.putAll(Logins.split(options.choice("basicAuth|basicAuthUserInfo", ""), draft));
            step.put("registry", registry);
        }
    }
}
