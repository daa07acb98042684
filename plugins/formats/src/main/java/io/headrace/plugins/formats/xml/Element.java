package io.headrace.plugins.formats.xml;

import io.headrace.engine.format.Item;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.json.JsonCursor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** An element of the record being read. */
final class Element {
    static final String TEXT = "value";

    /** Where the text goes in an element that has a child called {@code value}. */
    static final String DISPLACED_TEXT = "text|value";

    static final String ATTRIBUTE = "attr|";
    static final String NAMESPACE = "ns|";

    /** Keys and values by turns. */
    final List<String> attributes = new ArrayList<>(0);

    /** The element's step in an XPath. */
    final String step;

    private final String name;

    /** In document order. */
    private final List<Element> children = new ArrayList<>();

    private @Nullable TextBuffer longText;
    private String text = "";
    private boolean isBlank = true;

    /** The characters of text so far. */
    private int characters;

    /** The characters of the parent's text that precede this element. */
    private int charactersBefore;

    Element(String name, String step) {
        this.name = name;
        this.step = step;
    }

    void add(Element child) {
        child.charactersBefore = characters;
        children.add(child);
    }

    void addText(String more) {
        if (text.isEmpty()) {
            text = more;
        } else {
            longText = (longText == null ? new TextBuffer().append(text) : longText).append(more);
        }
        isBlank = isBlank && more.isBlank();
        characters += more.codePointCount(0, more.length());
    }

    /** {@code xpath} is null unless fields are to have theirs. */
    void write(Item item, @Nullable String xpath) {
        TextBuffer out = item.value.append('{');
        int empty = out.length();
        int mark = item.mark();
        for (int i = 0; i < attributes.size(); i += 2) {
            String key = attributes.get(i);
            JsonText.quote(attributes.get(i + 1), open(key, item, empty));
            if (xpath != null && key.startsWith(ATTRIBUTE)) {
                noteXpath(item, key, xpath + "/@" + key.substring(ATTRIBUTE.length()));
            }
        }
        Map<String, List<Element>> byName = children.isEmpty() ? Collections.emptyMap() : new LinkedHashMap<>();
        boolean isInterleaved = false;
        for (int i = 0; i < children.size(); i++) {
            Element child = children.get(i);
            List<Element> namesakes = byName.computeIfAbsent(child.name, unused -> new ArrayList<>(2));
            isInterleaved |= !namesakes.isEmpty() && !child.name.equals(children.get(i - 1).name);
            namesakes.add(child);
        }
        if (children.isEmpty() || !isBlank) {
            String key = byName.containsKey(TEXT) ? DISPLACED_TEXT : TEXT;
            if (longText == null) {
                JsonText.quote(text, open(key, item, empty));
            } else {
                JsonText.quote(longText.array(), 0, longText.length(), open(key, item, empty));
            }
            noteXpath(item, key, xpath);
        }
        byName.forEach((key, list) -> {
            int emptyList = open(key, item, empty).append('[').length();
            for (int i = 0; i < list.size(); i++) {
                String childXpath = null;
                if (xpath != null) {
                    item.enter(mark, Item.step(key));
                    item.enter(item.mark(), i);
                    childXpath = xpath + "/" + list.get(i).step + (list.size() > 1 ? "[" + (i + 1) + "]" : "");
                }
                Trees.separate(out, emptyList);
                list.get(i).write(item, childXpath);
            }
            out.append(']');
        });
        boolean hasTextAfterChild = !isBlank && !children.isEmpty() && children.get(0).charactersBefore < characters;
        if (isInterleaved || hasTextAfterChild) {
            JsonText.quote(order(), open(JsonCursor.XML_ORDER, item, empty));
        }
        item.leave(mark);
        out.append('}');
    }

    /** Each child's name and each run of text's length, in document order. Text that is all white space is no field, and is left out. */
    private String order() {
        StringJoiner words = new StringJoiner(" ");
        int start = 0;
        for (Element child : children) {
            addRun(child.charactersBefore - start, words).add(child.name);
            start = child.charactersBefore;
        }
        return addRun(characters - start, words).toString();
    }

    private StringJoiner addRun(int length, StringJoiner words) {
        return length == 0 || isBlank ? words : words.add(Integer.toString(length));
    }

    private static TextBuffer open(String key, Item item, int empty) {
        return JsonText.quote(key, Trees.separate(item.value, empty)).append(':');
    }

    private static void noteXpath(Item item, String key, @Nullable String xpath) {
        if (xpath != null) {
            int mark = item.mark();
            item.enter(mark, Item.step(key));
            item.fieldAttribute("xpath", xpath);
            item.leave(mark);
        }
    }
}
