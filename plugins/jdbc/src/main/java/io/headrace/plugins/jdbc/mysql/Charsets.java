package io.headrace.plugins.jdbc.mysql;

import io.headrace.plugins.jdbc.capture.Capture;
import java.nio.charset.Charset;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Function;

/** Decodes text in MySQL's character sets. */
final class Charsets {
    private static final Map<String, String> JAVA_NAMES = Map.ofEntries(
            Map.entry("utf8", "UTF-8"),
            Map.entry("utf8mb3", "UTF-8"),
            Map.entry("utf8mb4", "UTF-8"),
            Map.entry("ucs2", "UTF-16BE"),
            Map.entry("utf16", "UTF-16BE"),
            Map.entry("utf16le", "UTF-16LE"),
            Map.entry("utf32", "UTF-32BE"),
            Map.entry("latin7", "ISO-8859-13"),
            Map.entry("koi8r", "KOI8-R"),
            Map.entry("koi8u", "KOI8-U"),
            Map.entry("ujis", "EUC-JP"),
            Map.entry("eucjpms", "x-eucJP-Open"),
            Map.entry("cp932", "windows-31j"),
            Map.entry("euckr", "x-windows-949"),
            Map.entry("macroman", "x-MacRoman"),
            Map.entry("macce", "x-MacCentralEurope"));

    private Charsets() {}

    static Function<byte[], String> decoder(String name) throws SQLException {
        if (name.equals("latin1")) {
            return Charsets::latin1;
        }
        String javaName = JAVA_NAMES.getOrDefault(name, name);
        if (!Charset.isSupported(javaName)) {
            throw new SQLException("a column is in the character set " + name
                    + ", which Java lacks. Convert it to utf8mb4." + Capture.WAY_OUT);
        }
        Charset charset = Charset.forName(javaName);
        return bytes -> new String(bytes, charset);
    }

    /** MySQL's latin1 is Windows-1252, with control characters for the five bytes that Windows leaves undefined. */
    private static String latin1(byte[] bytes) {
        char[] chars = new String(bytes, Charset.forName("windows-1252")).toCharArray();
        for (int i = 0; i < chars.length; i++) {
            chars[i] = chars[i] == '\uFFFD' ? (char) (bytes[i] & 0xFF) : chars[i];
        }
        return new String(chars);
    }
}
