<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.headrace</groupId>
    <artifactId>headrace-optional</artifactId>
    <version>0.1.0</version>
    <relativePath>../optional.xml</relativePath>
  </parent>
  <artifactId>headrace-snowflake</artifactId>
  <description>Bulk reads from Snowflake.</description>

  <dependencies>
    <dependency>
      <groupId>net.snowflake</groupId>
      <artifactId>snowflake-jdbc</artifactId>
      <version>4.4.1</version>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>io.headrace</groupId>
          <artifactId>headrace-files</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>io.headrace</groupId>
          <artifactId>headrace-formats</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>io.headrace</groupId>
          <artifactId>headrace-parquet</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>io.headrace</groupId>
          <artifactId>headrace-jdbc</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>org.duckdb</groupId>
          <artifactId>duckdb_jdbc</artifactId>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
