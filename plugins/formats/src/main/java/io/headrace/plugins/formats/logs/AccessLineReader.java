package io.headrace.plugins.formats.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.format.Item;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.json.Lines;
import java.util.Arrays;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/** Copies the fields of an access log's line from its bytes into JSON, and allocates nothing for a usual line. For one thread. */
final class AccessLineReader implements LineFormat.LineReader {
    /** A field, and the JSON that comes before its value. */
    private static final class Member {
        final String name;
        final byte[] opening;

        Member(String name, int index) {
            this.name = name;
            this.opening = Item.opening(name, index);
        }

        /** One that follows another. */
        Member(String name) {
            this(name, 1);
        }
    }

    private static final Member CLIENT = new Member("clientip", 0);
    private static final Member IDENT = new Member("ident");
    private static final Member AUTH = new Member("auth");
    private static final Member TIMESTAMP = new Member("timestamp");
    private static final Member VERB = new Member("verb");
    private static final Member REQUEST = new Member("request");
    private static final Member VERSION = new Member("httpversion");
    private static final Member RAW_REQUEST = new Member("rawrequest");
    private static final Member RESPONSE = new Member("response");
    private static final Member BYTES = new Member("bytes");
    private static final List<Member> QUOTED =
            List.of(new Member("referrer"), new Member("agent"), new Member("forwardedfor"));

    private static final byte[] TIMESTAMP_STEP = Item.step(TIMESTAMP.name);
    private static final byte[] BEFORE_VERSION = " HTTP/".getBytes(UTF_8);
    private static final String TIME = "a time like 25/Dec/2026:09:30:00 +0100";

    /** A number of this many digits always fits a long. */
    private static final int SAFE_DIGITS = 18;

    private final AccessTime time = new AccessTime();
    private final UnsafeBuffer view = new UnsafeBuffer();
    private TextBuffer json = new TextBuffer();
    private byte[] line = {};
    private int start;
    private int end;
    private int at;

    @Override
    public void read(byte[] text, int textStart, int textEnd, Item item) {
        line = text;
        start = textStart;
        end = textEnd;
        at = textStart;
        view.wrap(text);
        json = item.value.append('{');
        int carriageReturn = Lines.indexOf((byte) '\r', view, start, end);
        if (carriageReturn < end) {
            throw mismatch(carriageReturn, LineCursor.LINE_FEED);
        }
        readSender();
        readTime(item);
        readRequest();
        readNumber(RESPONSE, "the status");
        readNumber(BYTES, "the size");
        for (int i = 0; i < QUOTED.size() && skipBlanks() && line[at] == '"'; i++) {
            int from = at + 1;
            putOrNull(QUOTED.get(i), from, passQuoted("the field ", QUOTED.get(i)));
        }
        if (skipBlanks()) {
            throw mismatch(at, "the end of the line. For another layout, use the format grok");
        }
        json.append('}');
    }

    private void readSender() {
        put(CLIENT, start, pass(' ', "the client's address and a space"));
        int ident = at;
        putOrNull(IDENT, ident, pass(' ', "the client's identity, or -"));
        int user = at;
        int userEnd = pass(' ', '[', "the user or -, and then a time in brackets");
        if (userEnd - user >= 2 && line[user] == '-' && line[user + 1] == ' ') {
            // A virtual host in front would otherwise shift every field.
            throw mismatch(start, "three words before the time. For another layout, use the format grok");
        }
        putOrNull(AUTH, user, userEnd);
    }

    private void readTime(Item item) {
        int from = at;
        if (!time.append(line, from, pass(']', ' ', TIME), open(TIMESTAMP).append('"'))) {
            throw mismatch(from, TIME);
        }
        json.append('"');
        int mark = item.mark();
        item.enter(mark, TIMESTAMP_STEP);
        item.type(FieldType.ZONED_DATETIME);
        item.leave(mark);
    }

    /** A request is a verb in capitals, a space, a target that may hold spaces, and perhaps a version. */
    private void readRequest() {
        if (at == end || line[at] != '"') {
            throw mismatch(at, "the request in quotes");
        }
        int from = at + 1;
        int to = passQuoted("the ", REQUEST);
        int verbEnd = from;
        while (verbEnd < to && ((line[verbEnd] >= 'A' && line[verbEnd] <= 'Z') || line[verbEnd] == '-')) {
            verbEnd++;
        }
        int target = verbEnd + 1;
        if (verbEnd == from || target >= to || line[verbEnd] != ' ') {
            put(RAW_REQUEST, from, to);
            return;
        }
        put(VERB, from, verbEnd);
        int version = to;
        while (version > target && (isDigit(line[version - 1]) || line[version - 1] == '.')) {
            version--;
        }
        int targetEnd = version - BEFORE_VERSION.length;
        if (version < to
                && targetEnd > target
                && Arrays.equals(line, targetEnd, version, BEFORE_VERSION, 0, BEFORE_VERSION.length)) {
            put(REQUEST, target, targetEnd);
            put(VERSION, version, to);
        } else {
            put(REQUEST, target, to);
            open(VERSION).append("null");
        }
    }

    private void readNumber(Member member, String expected) {
        skipBlanks();
        int from = at;
        boolean isDigits = true;
        for (; at < end && !isBlank(line[at]); at++) {
            isDigits &= isDigit(line[at]);
        }
        int length = at - from;
        if (isDigits && length > 0 && length <= SAFE_DIGITS && (length == 1 || line[from] != '0')) {
            open(member).append(line, from, at);
        } else if (isDash(from, at)) {
            open(member).append("null");
        } else {
            try {
                open(member).appendWhole(Long.parseLong(new String(line, from, length, UTF_8)), 0);
            } catch (NumberFormatException e) {
                throw mismatch(from, expected + " as a whole number, or -");
            }
        }
    }

    /** Passes the next delimiter, and returns where it is. */
    private int pass(char delimiter, String expected) {
        int found = Lines.indexOf((byte) delimiter, view, at, end);
        if (found == end) {
            throw mismatch(at, expected);
        }
        at = found + 1;
        return found;
    }

    /** Does the same for a delimiter of two characters. */
    private int pass(char first, char second, String expected) {
        int found = Lines.indexOf((byte) first, view, at, end);
        while (found + 1 < end && line[found + 1] != second) {
            found = Lines.indexOf((byte) first, view, found + 1, end);
        }
        if (found + 1 >= end) {
            throw mismatch(at, expected);
        }
        at = found + 2;
        return found;
    }

    /** Passes text in quotes, and returns where its closing quote is: the first with an even number of backslashes before it. */
    private int passQuoted(String article, Member member) {
        int from = at + 1;
        for (int quote = Lines.indexOf((byte) '"', view, from, end);
                quote < end;
                quote = Lines.indexOf((byte) '"', view, quote + 1, end)) {
            int escapes = 0;
            while (line[quote - 1 - escapes] == '\\') {
                escapes++;
            }
            if (escapes % 2 == 0) {
                at = quote + 1;
                return quote;
            }
        }
        throw mismatch(from, "a quote to close " + article + member.name);
    }

    /** Passes spaces and tabs, and returns whether anything follows them. */
    private boolean skipBlanks() {
        while (at < end && isBlank(line[at])) {
            at++;
        }
        return at < end;
    }

    private TextBuffer open(Member member) {
        return json.append(member.opening, 0, member.opening.length);
    }

    private void put(Member member, int from, int to) {
        JsonText.quote(line, from, to, open(member));
    }

    private void putOrNull(Member member, int from, int to) {
        if (isDash(from, to)) {
            open(member).append("null");
        } else {
            put(member, from, to);
        }
    }

    private boolean isDash(int from, int to) {
        return to - from == 1 && line[from] == '-';
    }

    private static boolean isBlank(byte character) {
        return character == ' ' || character == '\t';
    }

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }

    private LineMismatch mismatch(int from, String expected) {
        return LineMismatch.at(
                new String(line, start, end - start, UTF_8),
                new String(line, start, from - start, UTF_8).length(),
                expected);
    }
}
