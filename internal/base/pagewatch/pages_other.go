//go:build !linux

package pagewatch

import "errors"

func (span) register() error { return errors.ErrUnsupported }
func (span) protect() error  { return errors.ErrUnsupported }
func (span) unregister()     {}
func (span) untouched() bool { return false }
