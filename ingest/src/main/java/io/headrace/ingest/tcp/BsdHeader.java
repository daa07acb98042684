package io.headrace.ingest.tcp;

import io.headrace.engine.value.Trees;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads one message's RFC 3164 header, in the forms that network devices give it. Text becomes a field only where its
 * shape and place say which. Whatever is in doubt stays in the message.
 */
final class BsdHeader {
    /** A name without the marks of a payload, or an IPv6 address. */
    private static final String HOST =
            "([^\\s:,=|\"\\[{<%*][^\\s:,=|\"\\[]{0,254}+|(?=\\S*::|(?:\\p{XDigit}+:){7})[\\p{XDigit}:.]{2,44}\\p{XDigit}(?:%\\w+)?)";

    /** Cisco's name for a kind of message, such as {@code %LINK-3-UPDOWN}. It stands where a tag does. */
    private static final String MNEMONIC = "(%[\\w-]{1,48}-\\d-\\w{1,48}) ?: ?";

    private static final Pattern CISCO_TAG = Pattern.compile(MNEMONIC);
    private static final Pattern COUNTER = Pattern.compile("(\\d{1,18}): ");
    private static final Pattern EARLY_HOST = Pattern.compile("(?!\\d+[wdy]\\d+[dhw]: )" + HOST + " ?: ");

    /** The card that IOS XR names, after its host or without one. */
    private static final Pattern NODE = Pattern.compile("(?:" + HOST + " )?((?:RP|LC)/[\\w/]{1,32}):");

    /** Cisco's firewalls end the host with a colon. In any other message, a word with a colon is a tag. */
    private static final Pattern LATE_HOST = Pattern.compile(HOST + "(?: : |: (?=%(?:ASA|FTD|FWSM|PIX)-)| )");

    /** With no space after it, a colon may be that of a URL, an address, a time, or the version of CEF or LEEF. */
    private static final Pattern TAG = Pattern.compile(
            "(?!\\d+:|%%)([^\\s:\\[,=|\"{]{1,64}+)" + "(?:\\[([^]\\s]{1,128})]: ?|: |:(?![\\d/\\\\]|[^\\s:]{0,4}:))");

    private static final List<String> CISCO_FIELDS =
            List.of("sequence", "logSequence", "host", "node", "timestamp", "zone", "clockUnsynced");

    private static final Pattern MERAKI = Pattern.compile("1 (\\d{10}\\.\\d{1,9}) " + HOST + " ");
    private static final Pattern PAIR = Pattern.compile("(\\w++)=(?:\"([^\"]*+)\"|([^\\s,\"]*+))[ ,]?");

    /** FortiOS gives its time, name and zone within this many pairs. */
    private static final int MAX_PAIRS = 16;

    private final String text;
    private final Map<String, Object> fields;
    private final ZoneId zone;
    private final InstantSource clock;
    private int at;

    BsdHeader(String text, Map<String, Object> fields, ZoneId zone, InstantSource clock) {
        this.text = text;
        this.fields = fields;
        this.zone = zone;
        this.clock = clock;
    }

    /** Meraki's header opens like RFC 5424's, but goes on with seconds since 1970. */
    static boolean isMeraki(String text, int start) {
        return text.startsWith(".", start + "1 1234567890".length()) && Syslog.at(MERAKI, text, start) != null;
    }

    /** Adds the header's fields, and returns where the message starts. */
    int read(int start) {
        at = start;
        if (readStandard() || readCisco(start) || readMeraki(start)) {
            return at;
        }
        readFortinet(start);
        return start;
    }

    /** The time, the host and the tag, in that order. */
    private boolean readStandard() {
        if (!readTime(false)) {
            return false;
        }
        boolean hasNoHost = text.startsWith(":", at) || text.startsWith(" :", at);
        skipSeparator();
        // syslogd writes this notice itself, and leaves out the host when it forwards it.
        Matcher host = hasNoHost || text.startsWith("last message repeated ", at) ? null : take(LATE_HOST);
        if (host != null) {
            fields.put("host", host.group(1));
        }
        readTag();
        return true;
    }

    /** A count, a host, a second count, a card and a time, of which a device sends those that it is told to. */
    private boolean readCisco(int start) {
        at = start;
        if (!mayBeCisco()) {
            return false;
        }
        boolean isCounted = readCounter("sequence");
        if (!readCounter("logSequence")) {
            Matcher host = take(EARLY_HOST);
            if (host != null) {
                fields.put("host", host.group(1));
                readCounter("logSequence");
            }
        }
        Matcher node = take(NODE);
        if (node != null) {
            if (node.group(1) != null) {
                fields.put("host", node.group(1));
            }
            fields.put("node", node.group(2));
        }
        boolean isTimed = readTime(true);
        boolean endsInColon = text.startsWith(":", at) || text.startsWith(" :", at);
        if (isTimed) {
            skipSeparator();
        }
        boolean hasMnemonic = Syslog.at(CISCO_TAG, text, at) != null;
        // With neither a count nor a time, the word before a mnemonic may as well be a program's name.
        boolean isCisco = isTimed
                ? endsInColon && (isCounted || node != null || hasMnemonic)
                : hasMnemonic && (isCounted || at == start);
        if (isCisco) {
            readTag();
        } else {
            CISCO_FIELDS.forEach(fields::remove);
        }
        return isCisco;
    }

    /** Its first or second word holds a colon. Most other text is passed over by this, without trying the patterns. */
    private boolean mayBeCisco() {
        int colon = text.indexOf(':', at);
        int first = text.indexOf(' ', at);
        int second = first < 0 ? -1 : text.indexOf(' ', first + 1);
        return colon >= 0 && (second < 0 || colon < second);
    }

    private boolean readMeraki(int start) {
        at = start;
        Matcher header = text.startsWith("1 ", at) ? take(MERAKI) : null;
        if (header != null) {
            long nanos = new BigDecimal(header.group(1)).movePointRight(9).longValue();
            fields.put("timestamp", Trees.text(Instant.EPOCH.plusNanos(nanos).atOffset(ZoneOffset.UTC)));
            fields.put("host", header.group(2));
        }
        return header != null;
    }

    /** FortiOS sends only pairs, which all stay in the message. */
    private void readFortinet(int start) {
        at = start;
        if (text.indexOf('=', at) < 0) {
            return;
        }
        Map<String, String> pairs = new HashMap<>();
        Matcher pair = take(PAIR);
        for (int i = 0; pair != null && i < MAX_PAIRS; i++, pair = take(PAIR)) {
            pairs.putIfAbsent(pair.group(1), pair.group(2) != null ? pair.group(2) : pair.group(3));
        }
        if (pairs.containsKey("devname") || pairs.containsKey("logid")) {
            String written = pairs.get("date") + " " + pairs.get("time") + pairs.getOrDefault("tz", "");
            SyslogTime time = SyslogTime.read(written, 0, false, zone, clock);
            if (time != null) {
                fields.put("timestamp", time.iso());
            }
            if (pairs.containsKey("devname")) {
                fields.put("host", pairs.get("devname"));
            }
        }
    }

    private boolean readCounter(String name) {
        Matcher counter = take(COUNTER);
        if (counter != null) {
            fields.put(name, Long.parseLong(counter.group(1)));
        }
        return counter != null;
    }

    private boolean readTime(boolean isHostPast) {
        int start = afterSpaces(text.startsWith(":", at) ? at + 1 : at);
        boolean isUnsynced = text.startsWith("*", start) || text.startsWith(".", start);
        boolean isCisco = isHostPast || isUnsynced || text.startsWith(":", at);
        SyslogTime time = SyslogTime.read(text, isUnsynced ? start + 1 : start, isCisco, zone, clock);
        if (time == null) {
            return false;
        }
        fields.put("timestamp", time.iso());
        if (time.unknownZone() != null) {
            fields.put("zone", time.unknownZone());
        }
        if (isUnsynced) {
            fields.put("clockUnsynced", true);
        }
        at = time.end();
        return true;
    }

    private void readTag() {
        Matcher cisco = text.startsWith("%", at) ? take(CISCO_TAG) : null;
        Matcher tag = cisco != null ? cisco : take(TAG);
        if (tag != null) {
            fields.put("appName", tag.group(1));
            if (cisco == null && tag.group(2) != null) {
                fields.put("procId", tag.group(2));
            }
        }
    }

    /** Passes the spaces after a time, and one colon among them. */
    private void skipSeparator() {
        at = afterSpaces(at + (text.startsWith(" :", at) ? 2 : text.startsWith(":", at) ? 1 : 0));
    }

    private int afterSpaces(int start) {
        int end = start;
        while (text.startsWith(" ", end)) {
            end++;
        }
        return end;
    }

    private @Nullable Matcher take(Pattern pattern) {
        Matcher found = Syslog.at(pattern, text, at);
        if (found != null) {
            at = found.end();
        }
        return found;
    }
}
