package io.headrace.app.generated;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** What the docs say that stages and formats do to a record, worked out on Jackson's trees. */
final class Models {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private Models() {}

    /** A missing node if the text is not JSON. */
    static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException notJson) {
            return MissingNode.getInstance();
        }
    }

    /** Replaces each scalar other than null, in place. */
    static JsonNode mapScalars(JsonNode node, UnaryOperator<JsonNode> change) {
        if (node instanceof ObjectNode map) {
            map.properties().forEach(member -> member.setValue(mapScalars(member.getValue(), change)));
        } else if (node instanceof ArrayNode list) {
            IntStream.range(0, list.size()).forEach(i -> list.set(i, mapScalars(list.get(i), change)));
        }
        return node.isContainerNode() || node.isNull() ? node : change.apply(node);
    }

    static JsonNode flatten(JsonNode record) {
        ObjectNode flat = JSON.createObjectNode();
        record.properties().forEach(member -> addLeaves(member.getKey(), member.getValue(), flat));
        return flat;
    }

    private static void addLeaves(String name, JsonNode node, ObjectNode flat) {
        if (node.isEmpty()) {
            flat.set(name, node);
        } else if (node.isObject()) {
            node.properties().forEach(member -> addLeaves(name + "." + member.getKey(), member.getValue(), flat));
        } else {
            IntStream.range(0, node.size()).forEach(i -> addLeaves(name + "." + i, node.get(i), flat));
        }
    }

    /** Equal in every key and value. Numbers compare by value. */
    static boolean isEqual(JsonNode expected, JsonNode actual) {
        return expected.equals(
                (one, other) -> one.isNumber() && other.isNumber()
                        ? one.decimalValue().compareTo(other.decimalValue())
                        : one.equals(other) ? 0 : 1,
                actual);
    }

    /**
     * Equal as far as a table can be: a missing field is null, and any value may be held as a string of its JSON. A CSV cell
     * is empty for null.
     */
    static boolean isEqualInATable(JsonNode expected, JsonNode actual, boolean isCsv) {
        if (expected.isNull() || expected.isMissingNode()) {
            return actual.isNull() || actual.isMissingNode() || (isCsv && actual.equals(TextNode.valueOf("")));
        }
        if (actual.isTextual() && !expected.isTextual()) {
            return isEqual(expected, parse(actual.asText()));
        }
        if (expected.isObject() && actual.isObject()) {
            return expected.properties().stream()
                            .allMatch(member -> isEqualInATable(member.getValue(), actual.path(member.getKey()), isCsv))
                    && actual.properties().stream()
                            .allMatch(member -> expected.has(member.getKey())
                                    || isEqualInATable(MissingNode.getInstance(), member.getValue(), isCsv));
        }
        if (expected.isArray() && actual.isArray()) {
            return expected.size() == actual.size()
                    && IntStream.range(0, expected.size())
                            .allMatch(i -> isEqualInATable(expected.get(i), actual.get(i), isCsv));
        }
        return isEqual(expected, actual);
    }

    /** For each record of an XML file, a JSON list of its texts as the JDK's parser reads them. */
    static List<String> textsOfRecords(Path file) throws IOException, XMLStreamException {
        List<String> records = new ArrayList<>();
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.IS_COALESCING, true);
        try (InputStream in = Files.newInputStream(file)) {
            XMLStreamReader xml = factory.createXMLStreamReader(in);
            ArrayNode texts = JSON.createArrayNode();
            for (int depth = 0; xml.hasNext(); xml.next()) {
                depth += xml.isStartElement() ? 1 : xml.isEndElement() ? -1 : 0;
                if (xml.isCharacters()) {
                    texts.add(xml.getText().intern());
                } else if (xml.isEndElement() && depth == 1) {
                    records.add(texts.toString());
                    texts.removeAll();
                }
            }
        }
        return records;
    }

    /** The sorted texts of the scalars, which are all that XML has. Numbers get one spelling, and blank texts are left out. */
    static List<String> texts(JsonNode record) {
        List<String> texts = new ArrayList<>();
        mapScalars(record, scalar -> {
            String text = scalar.asText();
            if (!text.isBlank()) {
                texts.add(
                        text.length() > 1 && text.matches("-?\\d+\\.?\\d*[eE][-+]?\\d+|-?\\d+\\.\\d+")
                                ? new BigDecimal(text).stripTrailingZeros().toPlainString()
                                : text.intern());
            }
            return scalar;
        });
        texts.sort(null);
        return texts;
    }
}
