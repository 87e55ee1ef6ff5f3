//go:build !linux

package hostcache

func adviseHugePages([]byte) {}
