package io.headrace.plugins.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.IoErrors;
import io.headrace.kit.config.Settings;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.MessageReader;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.SchemaFormat;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads and writes the registry's wire format: a zero byte, the schema's id in four, and bare Avro. For one thread. */
final class RegistryClient {
    private static final int PREFIX_BYTES = 5;
    private static final int MAX_REMEMBERED = 1000;

    private final Map<Integer, MessageReader.BareValueReader> readers = new HashMap<>();
    private final Map<List<String>, Integer> ids = new HashMap<>();
    private final Registry registry;

    RegistryClient(Registry registry) {
        this.registry = registry;
    }

    static boolean isFramed(byte[] bytes) {
        return bytes.length >= PREFIX_BYTES && bytes[0] == 0;
    }

    /** A {@link HeadraceException} blames the message, and an {@link IOException} the registry. */
    void read(byte[] bytes, Item item, ReadOptions options, Limits limits) throws IOException {
        if (!isFramed(bytes)) {
            throw new HeadraceException(
                    ErrorCode.AVRO_INVALID,
                    "The message is not in the schema registry's wire format. Check its sender's serializer.");
        }
        int id = ByteBuffer.wrap(bytes).getInt(1);
        MessageReader.BareValueReader reader = readers.get(id);
        if (reader == null) {
            RegistryAnswer answer = call("/schemas/ids/" + id, null);
            // A 404 with another code comes from a wrong URL, which is no message's fault.
            if (Objects.equals(answer.body().get("error_code"), 40403L)) {
                throw new HeadraceException(
                        ErrorCode.AVRO_INVALID,
                        "The registry has no schema " + id + ". Check that the sender uses the same registry.");
            }
            try {
                reader = ((SchemaFormat.OfMessages) Format.parse("avro").type())
                        .bareReader(require(answer, "schema").toString(), options, limits);
            } catch (IllegalArgumentException e) {
                throw new HeadraceException(
                        ErrorCode.AVRO_INVALID,
                        "The registry's schema " + id + " is not Avro, or refers to others: " + e.getMessage());
            }
            remember(readers, id, reader);
        }
        reader.read(bytes, PREFIX_BYTES, item);
    }

    /** Registers the schema under the topic's subject. One that is refused is a {@link RecordFault}. */
    byte[] frame(String topic, String schema, TextBuffer datum) throws IOException {
        Integer id = ids.get(List.of(topic, schema));
        if (id == null) {
            RegistryAnswer answer =
                    call("/subjects/" + topic + "-value/versions", Documents.write(Documents.object("schema", schema)));
            if (answer.status() == 409 || answer.status() == 422) {
                throw new RecordFault(
                        "SCHEMA_INVALID",
                        "The registry refuses the schema for " + topic + "-value: "
                                + answer.body().get("message"));
            }
            id = Integer.valueOf(require(answer, "id").toString());
            remember(ids, List.of(topic, schema), id);
        }
        return ByteBuffer.allocate(PREFIX_BYTES + datum.length())
                .put((byte) 0)
                .putInt(id)
                .put(datum.array(), 0, datum.length())
                .array();
    }

    private record RegistryAnswer(int status, Map<String, Object> body) {}

    private Object require(RegistryAnswer answer, String member) throws IOException {
        Object value = answer.body().get(member);
        if (answer.status() != 200 || value == null) {
            throw new IOException("The schema registry at " + registry.url() + " answered " + answer.status()
                    + ". Check its url and credentials.");
        }
        return value;
    }

    private RegistryAnswer call(String path, @Nullable String body) throws IOException {
        HttpURLConnection http = (HttpURLConnection)
                URI.create(registry.url().replaceFirst("/$", "") + path).toURL().openConnection();
        http.setConnectTimeout((int) KafkaClients.PATIENCE.toMillis());
        http.setReadTimeout(http.getConnectTimeout());
        http.setInstanceFollowRedirects(false);
        http.setRequestProperty("Accept", "application/vnd.schemaregistry.v1+json, application/json");
        if (registry.user() != null) {
            http.setRequestProperty("Authorization", Remote.basicLogin(registry.user(), registry.password()));
        }
        try {
            if (body != null) {
                http.setDoOutput(true);
                http.setRequestProperty("Content-Type", "application/vnd.schemaregistry.v1+json");
                http.getOutputStream().write(body.getBytes(UTF_8));
            }
            try (InputStream in = http.getResponseCode() < 400 ? http.getInputStream() : http.getErrorStream()) {
                String text = in == null
                        ? ""
                        : new String(
                                in.readNBytes(Settings.defaults(Limits.class).maxRequestBytes()), UTF_8);
                return new RegistryAnswer(
                        http.getResponseCode(), text.strip().startsWith("{") ? Documents.read(text) : Map.of());
            }
        } catch (IOException e) {
            throw new IOException(
                    "The schema registry at " + registry.url() + " cannot be used: " + IoErrors.describe(e)
                            + ". Check that it is up.",
                    e);
        }
    }

    private static <K, V> void remember(Map<K, V> known, K key, V value) {
        if (known.size() == MAX_REMEMBERED) {
            known.clear();
        }
        known.put(key, value);
    }

    void probe() throws IOException {
        int status = call("/config", null).status();
        if (status != 200 && status != 403) { // A user may be allowed its subjects and not the registry's settings.
            throw new IOException("The schema registry at " + registry.url() + " answered " + status
                    + ". Check its url and credentials.");
        }
    }
}
