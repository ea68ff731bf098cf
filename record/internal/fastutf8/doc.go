// Package fastutf8 checks UTF-8 as it copies it, with no branch on what the text
// holds, where the CPU allows. That pays on text that mixes ASCII with other letters.
package fastutf8
