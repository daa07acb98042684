<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.headrace</groupId>
    <artifactId>headrace-plugins</artifactId>
    <version>0.1.0</version>
    <relativePath>../parent.xml</relativePath>
  </parent>
  <artifactId>headrace-http</artifactId>
  <description>The HTTP client as a source, a stage and a target, and the Elasticsearch target that is built on it.</description>

  <properties>
    <test.sideBySide>true</test.sideBySide>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.headrace</groupId>
      <artifactId>headrace-kit</artifactId>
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
          <artifactId>headrace-stages</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>io.headrace</groupId>
          <artifactId>headrace-formats</artifactId>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
