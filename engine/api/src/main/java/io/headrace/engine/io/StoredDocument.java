package io.headrace.engine.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A small JSON object that Headrace has stored with a format version, such as a source's position. A getter throws a
 * {@link HeadraceException} that reports damage if the member is missing or has another type.
 *
 * @param where names the document in errors
 */
public record StoredDocument(String where, Map<?, ?> members) {
    private static final long VERSION = 1;

    public static byte[] encode(Map<String, Object> members) {
        Map<String, Object> document = Documents.object("version", VERSION);
        document.putAll(members);
        return Documents.write(document).getBytes(UTF_8);
    }

    /** {@code where} names it in errors. */
    public static StoredDocument decode(String where, byte[] bytes) {
        StoredDocument document;
        try {
            document = new StoredDocument(where, Documents.read(new String(bytes, UTF_8)));
        } catch (IOException e) {
            throw damaged(where);
        }
        if (document.whole("version") > VERSION) {
            throw new HeadraceException(
                    ErrorCode.FORMAT_TOO_NEW,
                    where + " has format version " + document.whole("version")
                            + ", which a newer Headrace wrote. Upgrade to read it.");
        }
        return document;
    }

    public long whole(String name) {
        return member(name, Long.class);
    }

    public String text(String name) {
        return member(name, String.class);
    }

    public boolean flag(String name) {
        return member(name, Boolean.class);
    }

    public List<String> texts(String name) {
        List<?> list = member(name, List.class);
        return list.stream().map(String::valueOf).toList();
    }

    public List<StoredDocument> objects(String name) {
        List<?> list = member(name, List.class);
        return list.stream()
                .map(each -> new StoredDocument(where, each instanceof Map<?, ?> map ? map : Map.of()))
                .toList();
    }

    /** The member that is an object, or an empty object if there is no such member. */
    public StoredDocument object(String name) {
        return new StoredDocument(where, has(name) ? member(name, Map.class) : Map.of());
    }

    public boolean has(String name) {
        return members.containsKey(name);
    }

    /** The members as texts, in their order. */
    public Map<String, String> asTexts() {
        Map<String, String> texts = new LinkedHashMap<>();
        members.forEach((name, value) -> texts.put(String.valueOf(name), String.valueOf(value)));
        return texts;
    }

    private <T> T member(String name, Class<T> type) {
        Object value = members.get(name);
        if (value == null || !type.isInstance(value)) {
            throw damaged(where);
        }
        return type.cast(value);
    }

    private static HeadraceException damaged(String where) {
        return new HeadraceException(
                ErrorCode.JOURNAL_DAMAGED,
                where + " is damaged. Restore it from a backup, or remove it and rewind the flow.");
    }
}
